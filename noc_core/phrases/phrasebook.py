"""Ranks a model's phrases (docs/phrases.md, "The list")."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, pair_keys, starts_of, sum_by
from noc_core.phrases.lookup import PhraseLookup
from noc_core.phrases.table import Parts, PhraseTable, inner_part, is_negated, phrase_score, scored_length
from noc_core.text.spelling import Speller
from noc_core.tree import Tree

REPEATED_WORDS = 3  # two phrases with this stretch in common say the same


class Phrase(NamedTuple):
    parts: Parts
    written: str
    occurrences: int
    alone: int
    documents: int
    share: float

    @property
    def words(self) -> Parts:
        return self.parts[1::2]


class PhraseSums:
    """Has a row for each phrase of each topic, summed over the topics that are its `members`."""

    def __init__(self, table: PhraseTable, numbers: Array, members: sparse.csr_array) -> None:
        """`numbers` is the same for the entries of one phrase. A topic's rows keep the table's order."""
        pairs = members.T.tocsr()[table.topics].tocsc()  # [entry, topic]
        entries, topics = pairs.indices, np.repeat(np.arange(pairs.shape[1]), np.diff(pairs.indptr))
        _, firsts, groups = np.unique(
            pair_keys(topics, numbers[entries]), return_index=True, return_inverse=True
        )
        is_first = np.zeros(len(entries), bool)
        is_first[firsts] = True
        rows = (np.cumsum(is_first) - 1)[firsts][groups]
        self._table, self.entries = table, entries[is_first]
        self.starts = starts_of(np.bincount(topics[is_first], minlength=pairs.shape[1]))
        self.occurrences, self.alone, self.documents, self.shares = (
            sum_by(rows, column[entries], len(firsts))
            for column in (table.occurrences, table.alone, table.documents, table.shares)
        )

    def rows(self, topic: int) -> Array:
        return np.arange(self.starts[topic], self.starts[topic + 1])

    def phrases(self, rows: Array) -> Iterator[Phrase]:
        keys, written = self._table.keys, self._table.written
        columns = (self.entries, self.occurrences, self.alone, self.documents, self.shares)
        for entry, *usage in zip(*(column[rows].tolist() for column in columns), strict=True):
            yield Phrase(tuple(keys[entry].split("\t")), written[entry], *usage)


class Phrasebook:
    """Works each part out when it is first asked for."""

    def __init__(self, table: PhraseTable, tree: Tree, speller: Speller) -> None:
        self._table, self._subtrees, self.speller = table, tree.subtrees(), speller

    @cached_property
    def lookup(self) -> PhraseLookup:
        return PhraseLookup(self._table, self.speller)

    def text(self, phrase: Phrase) -> str:
        return self.speller.plain(phrase.written)

    def whole(self, topic: int) -> dict[Parts, Phrase]:
        return {phrase.parts: phrase for phrase in self._own.phrases(self._own.rows(topic))}

    def pooled(self) -> PhraseSums:
        """Sums the phrases of each topic's subtree."""
        return PhraseSums(self._table, self._numbers, self._subtrees)

    @cached_property
    def negated(self) -> Array:
        """Marks the entries that start with a negation."""
        return np.array([not key.startswith("\t") for key in self._table.keys], bool)

    def ranked(self, topic: int) -> Iterator[Phrase]:
        rows = self._own.rows(topic)
        return self._own.phrases(rows[np.argsort(-self._scores[rows], kind="stable")])

    @cached_property
    def _numbers(self) -> Array:
        return self._table.phrase_numbers()

    @cached_property
    def _own(self) -> PhraseSums:
        return PhraseSums(
            self._table, self._numbers, sparse.csr_array(sparse.identity(self._subtrees.shape[0]))
        )

    @cached_property
    def _scores(self) -> Array:
        """Scores the rows of `_own`. Of the subtopics, only a phrase's heaviest user counts against it."""
        own, numbers = self._own, self._numbers[self._own.entries]
        topics = np.repeat(np.arange(len(own.starts) - 1), np.diff(own.starts))
        by_share = np.argsort(own.shares, kind="stable")
        pairs = self._subtrees.T.tocsr()[topics[by_share]].tocoo()
        is_below = topics[by_share][pairs.row] != pairs.col
        below, above = by_share[pairs.row[is_below]], pairs.col[is_below]
        keys = pair_keys(above, numbers[below])
        order = np.argsort(keys, kind="stable")
        lighter = order[:-1][np.diff(keys[order]) == 0]
        scattered = Tally.of(keys[lighter], own.shares[below[lighter]]).at(pair_keys(topics, numbers))
        lengths = np.array([scored_length(tuple(key.split("\t"))) for key in self._table.keys], int)
        return phrase_score(own.alone, lengths[own.entries], own.shares) / np.maximum(
            1 - scattered, own.shares
        )

    def best(self, topic: int) -> Iterator[Phrase]:
        """Yields the phrases by rank, leaving out any that repeats one before it."""
        listed: set[Parts] = set()
        inside_listed: set[Parts] = set()
        for phrase in self.ranked(topic):
            # In many languages a final s makes a plural, which adds nothing to the list.
            parts = tuple(
                part.removesuffix("s") if place % 2 else part for place, part in enumerate(phrase.parts)
            )
            pieces = set(_pieces(parts))
            telling = {piece for piece in pieces if len(piece) == min(len(parts), 2 * REPEATED_WORDS)}
            if listed.isdisjoint(pieces) and inside_listed.isdisjoint(telling):
                listed.add(parts)
                inside_listed |= pieces
                yield phrase


def _pieces(parts: Parts) -> Iterator[Parts]:
    """Yields a phrase's short pieces. Those of a negated phrase all keep the negation."""
    words = len(parts) // 2
    for start in range(1 if is_negated(parts) else words):
        for end in range(start + 1, min(start + REPEATED_WORDS, words) + 1):
            yield inner_part(parts, start, end)
