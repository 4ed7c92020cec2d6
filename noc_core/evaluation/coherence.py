"""Scores top words by NPMI, from the documents that they share."""

from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, find_sorted, pair_keys, split_keys, starts_of
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.matrices import count_pairs, largest_in_rows, product, tally_of
from noc_core.portable_math import log
from noc_core.tree import Tree

SCORED_WORDS = 10
_DOCUMENTS_AT_ONCE, _PAIRS_AT_ONCE = 2048, 1024  # so that their bits stay in the cache


def scored_words(word_tokens: sparse.csr_matrix) -> list[list[int]]:
    """Lists each topic's words with the most tokens."""
    rows = largest_in_rows(word_tokens.sorted_indices(), SCORED_WORDS)
    return [rows.indices[start:end].tolist() for start, end in pairwise(rows.indptr)]


def pairs_to_count(leaders: Tally, tree: Tree) -> Array:
    """Pairs the top words of each topic and its parent. A word paired with itself counts its documents."""
    topic_of, word_of = split_keys(leaders.keys)
    counts = count_pairs(topic_of, word_of, (len(tree), word_of.max() + 1), leaders.values)
    words = largest_in_rows(counts, SCORED_WORDS).astype(bool)
    families = words + words[tree.parents.clip(0)]
    return tally_of(sparse.triu(product(families.T, families), format="csr")).keys


def count_documents(documents: EncodedDocuments, pairs: Array) -> Tally:
    first, second = split_keys(pairs)
    is_paired = np.zeros(max(first.max(), second.max(), documents.words.max()) + 1, bool)
    is_paired[first] = is_paired[second] = True
    row_of = np.cumsum(is_paired) * is_paired  # the other words share row 0
    first, second, rows = row_of[first], row_of[second], row_of[documents.words]
    owners, together = documents.document_of_token(), np.zeros(len(pairs), np.int64)
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        here = slice(*np.searchsorted(owners, [start, start + _DOCUMENTS_AT_ONCE]))
        bits = np.zeros((row_of.max() + 1, _DOCUMENTS_AT_ONCE // 64), np.uint64)  # [word, document]
        columns, shifts = np.divmod(owners[here] - start, 64)
        np.bitwise_or.at(bits, (rows[here], columns), np.uint64(1) << shifts.astype(np.uint64))
        for pair in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = slice(pair, pair + _PAIRS_AT_ONCE)
            both = bits.take(first[some], axis=0) & bits.take(second[some], axis=0)
            together[some] += np.bitwise_count(both).sum(axis=1, dtype=np.uint16)
    return Tally(pairs, together)


def mean_npmi(pairs: list[tuple[int, int]], together: Tally, documents: int) -> float | None:
    return mean_npmis([pairs], together, documents)[0]


def mean_npmis(
    groups: Iterable[Iterable[tuple[int, int]]], together: Tally, documents: int
) -> list[float | None]:
    """Scores each group. A pair that never meets gets -1, and one that only an edit made is left out."""
    pairs = [np.fromiter(chain.from_iterable(group), np.int64).reshape(-1, 2) for group in groups]
    first, second = np.sort(np.concatenate([np.zeros((0, 2), np.int64), *pairs]), axis=1).T
    is_counted = find_sorted(together.keys, pair_keys(first, second)) >= 0
    joint, *alone = (
        together.at(pair_keys(*words)) / documents
        for words in [(first, second), (first, first), (second, second)]
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = log(joint / (alone[0] * alone[1])) / -log(joint)
    scores = np.select([joint == 0, joint == 1], [-1, 1], scores)
    spans = pairwise(starts_of(list(map(len, pairs))))
    counted = (scores[start:end][is_counted[start:end]] for start, end in spans)
    return [float(each.mean()) if len(each) else None for each in counted]
