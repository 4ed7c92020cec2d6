"""Ranks a model's phrases (docs/phrases.md, "The list")."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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

    @property
    def score(self) -> float:
        return float(phrase_score(self.alone, scored_length(self.parts), self.share))


class Phrasebook:
    """Works each topic out when it is first asked for."""

    def __init__(self, table: PhraseTable, tree: Tree, speller: Speller) -> None:
        self._table, self._subtrees, self.speller = table, tree.subtrees(), speller
        self._whole: dict[int, dict[Parts, Phrase]] = {}

    @cached_property
    def lookup(self) -> PhraseLookup:
        return PhraseLookup(self._table, self.speller)

    def text(self, phrase: Phrase) -> str:
        return self.speller.plain(phrase.written)

    def whole(self, topic: int) -> dict[Parts, Phrase]:
        if topic not in self._whole:
            self._whole[topic] = self.pooled([topic])
        return self._whole[topic]

    def pooled(self, topics: ArrayLike) -> dict[Parts, Phrase]:
        """Sums the phrases of those topics."""
        table, phrases = self._table, dict[Parts, Phrase]()
        entries = np.flatnonzero(np.isin(table.topics, topics))
        columns = (table.occurrences, table.alone, table.documents, table.shares)
        usages = zip(*(column[entries].tolist() for column in columns), strict=True)
        for entry, usage in zip(entries.tolist(), usages, strict=True):
            parts = tuple(table.keys[entry].split("\t"))
            if twin := phrases.get(parts):
                phrases[parts] = Phrase(parts, twin.written, *map(add, twin[2:], usage))
            else:
                phrases[parts] = Phrase(parts, table.written[entry], *usage)
        return phrases

    def ranked(self, topic: int) -> list[Phrase]:
        """Sorts the phrases by score. Of its subtopics, only a phrase's heaviest user counts against it."""
        below: dict[Parts, list[float]] = defaultdict(list)
        for member in self._subtrees[[topic]].indices.tolist():
            for parts, phrase in self.whole(member).items() if member != topic else ():
                below[parts].append(phrase.share)

        def rank(phrase: Phrase) -> float:
            scattered = sum(sorted(below.get(phrase.parts, []))[:-1])
            return -phrase.score / max(1 - scattered, phrase.share)

        return sorted(self.whole(topic).values(), key=rank)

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
