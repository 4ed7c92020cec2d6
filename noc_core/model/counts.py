"""N-gram counts by topic, and their seating in Pitman-Yor restaurants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array, Tally, pair_keys, sum_by
from noc_core.corpus.ngrams import Ngrams
from noc_core.storage.schema import stored_as


@dataclass(frozen=True)
class Counts:
    ngrams: Ngrams
    occurrences: Array  # [row]: times the n-gram stands within a phrase of its topic
    # [row]: times a switch ended the phrase after a unigram, if topics have their own. In an untied model the
    # bigrams cannot tell how often it went on, so that is a second column.
    endings: Array | None = None

    @classmethod
    def of(
        cls, topics: Array, words: Array, links: Array, order: int, switched: Sequence[Array] = ()
    ) -> "Counts":
        """`switched` lists the tokens to count, for each column of `endings`."""
        # Before a linked word of another topic, the word before stands again in that topic, as a context.
        strangers = np.flatnonzero((topics != np.roll(topics, 1)) & (links > 0))
        if len(strangers):
            ngrams, rows = Ngrams.number(
                np.insert(topics, strangers, topics[strangers]),
                np.insert(words, strangers, words[strangers - 1]),
                np.insert(links, strangers, 0),
                order,
            )
            rows = np.delete(rows, strangers + np.arange(len(strangers)), axis=0)
        else:
            ngrams, rows = Ngrams.number(topics, words, links, order)

        def count(counted: Array) -> Array:
            return np.bincount(counted + 1, minlength=len(ngrams) + 1)[1:].astype(np.int32)

        occurrences, endings = count(rows.ravel()), [count(rows[tokens, 0]) for tokens in switched]
        if not endings:
            return cls(ngrams, occurrences)
        return cls(ngrams, occurrences, endings[0] if len(endings) == 1 else np.stack(endings, axis=1))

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

    def common(self, least: int) -> Array:
        """Marks the rows that occur that often, and their contexts."""
        kept, bigrams = self.occurrences >= least, slice(self.ngrams.starts[1], None)
        kept[self.ngrams.keys[bigrams][kept[bigrams]] >> 32] = True
        return kept

    def split(self, bounds: Sequence[int]) -> Iterator["Counts"]:
        """Yields the counts of the topics from each bound up to the next."""
        for ngrams, rows in self.ngrams.split(bounds):
            yield Counts(ngrams, self.occurrences[rows], None if self.endings is None else self.endings[rows])

    def ended(self) -> Array:
        return np.zeros_like(self.occurrences) if self.endings is None else self.endings

    def switches(self) -> Array:
        """Counts what phrases did after each word in each topic: [unigram row, (ended, went on)]."""
        unigrams, bigrams = self.ngrams.level(0), self.ngrams.level(1)
        if self.endings is not None and self.endings.ndim == 2:
            return self.endings[unigrams]
        went_on = sum_by(self.ngrams.prefixes()[bigrams], self.occurrences[bigrams], unigrams.stop)
        return np.stack([self.ended()[unigrams], went_on], axis=1)

    def unigrams(self) -> Tally:
        """Counts the tokens of each (topic, word)."""
        rows = self.ngrams.level(0)
        return Tally(self.ngrams.keys[rows], self.occurrences[rows]).at_least(1)

    def bigrams(self) -> Tally:
        """Counts the tokens of each (word, next word), over all topics."""
        words, rows = self.ngrams.words(), self.ngrams.level(1)
        return Tally.of(pair_keys(words[self.ngrams.prefixes()[rows]], words[rows]), self.occurrences[rows])


@stored_as("seating")
@dataclass(frozen=True)
class Seating:
    counts: Counts
    customers: Array  # [row]: c
    tables: Array  # [row]: t

    def in_order(self) -> "Seating":
        """Sorts the rows again, after the words were renumbered."""
        ngrams, rows = Ngrams.union([self.counts.ngrams])
        order = np.argsort(rows, kind="stable")
        return Seating(Counts.gather([self.counts], ngrams, rows), self.customers[order], self.tables[order])


def _summed(parts: list[Array], rows: Array, size: int) -> Array:
    sums = np.zeros((size, *parts[0].shape[1:]), np.int32)
    np.add.at(sums, rows, np.concatenate(parts, dtype=np.int32))
    return sums
