"""Checks whether documents hold a query's phrases as they were written."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from noc_core.arrays import Array
from noc_core.search.postings import BROKEN, DENIED, GAP_SHIFT, NEGATED, Hits, following


def count_missing(marks: Array, hits: Sequence[Hits], documents: int) -> Array:
    """Counts the query's phrases that each document lacks. A negated phrase differs from a plain one.

    `marks` and `hits` have one for each word of the query.
    """
    missing = np.zeros(documents, np.int64)
    for first, last in set(_phrases(marks >> GAP_SHIFT)):
        held = (hits[first].marks ^ marks[first]) & NEGATED == 0
        for word in range(first + 1, last + 1):
            same_gap = (hits[word].marks ^ marks[word]) >> GAP_SHIFT == 0
            held = following(hits[word], hits[word - 1].tokens[held], same_gap)
        held &= (hits[last].marks ^ marks[last]) & DENIED == 0
        missing += np.bincount(hits[last].documents[held], minlength=documents) == 0
    return missing


def _phrases(gaps: Array) -> Iterator[tuple[int, int]]:
    """Yields the first and last token of each run of words, and of runs that connectors join."""
    for begins in (gaps != 0, gaps == BROKEN):
        for first, end in pairwise([*np.flatnonzero(begins).tolist(), len(begins)]):
            yield first, end - 1
