"""N-gram counts by topic, and their seating in Pitman-Yor restaurants."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cython_ext.restaurant import Processes
from cython_ext.seating import seat_topics
from noc_core.arrays import Array, sum_by
from noc_core.models.ngrams import Ngrams
from noc_core.storage.schema import stored_as

GIBBS_PASSES = 1


@dataclass(frozen=True)
class Counts:
    ngrams: Ngrams
    occurrences: Array  # [row]: times the n-gram stands within a phrase of its topic
    endings: Array | None = (
        None  # [row]: times a switch ended the phrase after a unigram, if topics have their own
    )

    @classmethod
    def of(
        cls, topics: Array, words: Array, links: Array, order: int, ended: Array | None = None
    ) -> "Counts":
        """`ended` lists the tokens after which a switch ended the phrase."""
        ngrams, rows = Ngrams.number(topics, words, links, order)
        endings = (
            None if ended is None else np.bincount(rows[ended, 0], minlength=len(ngrams)).astype(np.int32)
        )
        return cls(ngrams, np.bincount(rows.ravel() + 1)[1:].astype(np.int32), endings)

    @classmethod
    def total(cls, parts: Sequence["Counts"]) -> "Counts":
        return cls.gather(parts, *Ngrams.union([part.ngrams for part in parts]))

    @classmethod
    def gather(cls, parts: Sequence["Counts"], ngrams: Ngrams, rows: Array) -> "Counts":
        """Sums the parts, whose rows, one part after another, are those `rows` of `ngrams`."""
        occurrences = _summed([part.occurrences for part in parts], rows, len(ngrams))
        if all(part.endings is None for part in parts):
            return cls(ngrams, occurrences)
        return cls(ngrams, occurrences, _summed([part.ended() for part in parts], rows, len(ngrams)))

    def select(self, kept: Array) -> "Counts":
        if kept.all():
            return self
        endings = None if self.endings is None else self.endings[kept]
        return Counts(self.ngrams.select(kept), self.occurrences[kept], endings)

    def ended(self) -> Array:
        return np.zeros_like(self.occurrences) if self.endings is None else self.endings

    def switches(self) -> Array:
        """[unigram row, (ended, went on)]."""
        unigrams, bigrams = self.ngrams.level(0), self.ngrams.level(1)
        went_on = sum_by(self.ngrams.prefixes()[bigrams], self.occurrences[bigrams], unigrams.stop)
        return np.stack([self.ended()[unigrams], went_on], axis=1)

    def unigrams(self) -> tuple[Array, Array, Array]:
        """Topic, word and tokens."""
        rows = self.ngrams.level(0)
        return self.ngrams.prefixes()[rows], self.ngrams.words()[rows], self.occurrences[rows]


@stored_as("seating")
@dataclass(frozen=True)
class Seating:
    counts: Counts
    customers: Array  # [row]: c
    tables: Array  # [row]: t

    @classmethod
    def draw(
        cls, counts: Counts, processes: Processes, base: Array, seeds: Array, loners_only: bool = False
    ) -> tuple["Seating", Array]:
        """Seats each topic from its own seed. Also gives, by context length, the powers of (1 - discount)."""
        ngrams = counts.ngrams
        suffixes = ngrams.suffixes()
        longer = slice(ngrams.starts[1], None)
        direct = counts.occurrences - sum_by(suffixes[longer], counts.occurrences[longer], len(ngrams))
        if loners_only:
            direct[longer] = 0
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
        """With the topics renumbered. Topics that get one number keep all of their tables."""
        ngrams, rows = Ngrams.union([part.counts.ngrams.renumbered(new_numbers) for part in parts])
        return cls(
            Counts.gather([part.counts for part in parts], ngrams, rows),
            _summed([part.customers for part in parts], rows, len(ngrams)),
            _summed([part.tables for part in parts], rows, len(ngrams)),
        )

    @cached_property
    def dishes(self) -> Array:
        """[row, (customers, tables, and the same of the restaurant that has the row as its context)]."""
        followers = self._totals(slice(self.counts.ngrams.starts[1], None), len(self.customers))
        return np.column_stack([self.customers, self.tables, followers]).astype(np.int32)

    def topic_totals(self, topics: int) -> Array:
        """[topic, (customers, tables)] of the restaurant with no context."""
        return self._totals(self.counts.ngrams.level(0), topics)

    def _totals(self, rows: slice, size: int) -> Array:
        contexts = self.counts.ngrams.prefixes()[rows]
        return np.stack(
            [sum_by(contexts, values[rows], size) for values in (self.customers, self.tables)], axis=1
        )


def _summed(parts: list[Array], rows: Array, size: int) -> Array:
    return sum_by(rows, np.concatenate(parts), size).astype(np.int32)
