"""N-gram counts by topic, and their seating in Pitman-Yor restaurants."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cython_ext.restaurant import Processes
from cython_ext.seating import seat_topics
from noc_core.arrays import Array, sum_by
from noc_core.models.ngrams import Ngrams

GIBBS_PASSES = 2


@dataclass(frozen=True)
class Counts:
    ngrams: Ngrams
    occurrences: Array  # [row]: times the n-gram stands within a phrase of its topic

    @classmethod
    def of(cls, topics: Array, words: Array, links: Array, order: int) -> "Counts":
        ngrams, rows = Ngrams.number(topics, words, links, order)
        return cls(ngrams, np.bincount(rows.ravel() + 1)[1:].astype(np.int32))

    @classmethod
    def total(cls, parts: Sequence["Counts"]) -> "Counts":
        ngrams, rows = Ngrams.union([part.ngrams for part in parts])
        occurrences = np.concatenate([part.occurrences for part in parts])
        return cls(ngrams, sum_by(rows, occurrences, len(ngrams)).astype(np.int32))

    def select(self, kept: Array) -> "Counts":
        return Counts(self.ngrams.select(kept), self.occurrences[kept])

    def unigrams(self) -> tuple[Array, Array, Array]:
        """Topic, word and tokens."""
        rows = self.ngrams.level(0)
        return self.ngrams.prefixes()[rows], self.ngrams.words()[rows], self.occurrences[rows]


@dataclass(frozen=True)
class Seating:
    counts: Counts
    customers: Array  # [row]: c
    tables: Array  # [row]: t

    @classmethod
    def draw(cls, counts: Counts, processes: Processes, base: Array, seeds: Array) -> tuple["Seating", Array]:
        """Seats each topic from its own seed. Also gives, by context length, the powers of (1 - discount)."""
        ngrams = counts.ngrams
        suffixes = ngrams.suffixes()
        longer = slice(ngrams.starts[1], None)
        direct = counts.occurrences - sum_by(suffixes[longer], counts.occurrences[longer], len(ngrams))
        customers, tables, discount_factors = seat_topics(
            processes,
            ngrams.topics(),
            ngrams.prefixes(),
            suffixes,
            ngrams.lengths(),
            direct,
            base[ngrams.words()],
            seeds,
            GIBBS_PASSES,
        )
        return cls(counts, customers, tables), discount_factors

    @classmethod
    def join(cls, parts: Sequence["Seating"], new_numbers: Array) -> "Seating":
        """Of parts that share no topic, with the topics renumbered."""
        ngrams, rows = Ngrams.union([part.counts.ngrams.renumbered(new_numbers) for part in parts])
        order = np.argsort(rows)
        return cls(
            Counts(ngrams, np.concatenate([part.counts.occurrences for part in parts])[order]),
            np.concatenate([part.customers for part in parts])[order],
            np.concatenate([part.tables for part in parts])[order],
        )

    def context_totals(self) -> Array:
        """[row, (customers, tables)] of the restaurant that has the row as its context."""
        return self._totals(slice(self.counts.ngrams.starts[1], None), len(self.customers))

    def topic_totals(self, topics: int) -> Array:
        """[topic, (customers, tables)] of the restaurant with no context."""
        return self._totals(self.counts.ngrams.level(0), topics)

    def _totals(self, rows: slice, size: int) -> Array:
        contexts = self.counts.ngrams.prefixes()[rows]
        return np.stack(
            [sum_by(contexts, values[rows], size) for values in (self.customers, self.tables)], axis=1
        )
