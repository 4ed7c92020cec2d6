"""Bigrams that stand apart from the topics' words, shared or not (docs/models.md, "Word model")."""

import numpy as np

from noc_core.arrays import Array, Tally, rows_by_group, split_keys, sum_by
from noc_core.corpus.ngrams import Ngrams
from noc_core.model.counts import Counts
from noc_core.model.kinds import ModelKind
from noc_core.portable_math import log_rising
from noc_core.sampling.slice_sampling import draw_positive


def seat_topic_bigrams(kind: ModelKind, counts: Counts, dishes: Array) -> None:
    """Gives each a single table, since they send no customers to their topic's words."""
    if kind.topic_bigrams:
        rows = counts.ngrams.level(1)
        dishes[rows, 0], dishes[rows, 1] = counts.occurrences[rows], 1
        np.add.at(dishes[:, 2:], counts.ngrams.prefixes()[rows], dishes[rows, :2])


def split_shared_bigrams(kind: ModelKind, counts: Counts, parts: int) -> list[Tally]:
    """Divides them by their first words, so that a reducer has the whole of a context."""
    if not kind.shared_bigrams:
        return []
    bigrams = counts.bigrams()
    groups = rows_by_group(split_keys(bigrams.keys)[0] % parts, parts)
    return [Tally(bigrams.keys[rows], bigrams.values[rows]) for rows in groups]


def draw_bigram_concentration(
    current: float, mean: float, bigrams: Tally, contexts: Tally, words: int, random: np.random.Generator
) -> float:
    """The two tallies count bigrams and their contexts by size."""

    def log_likelihood(value: float) -> float:
        chosen = (bigrams.values * log_rising(value / words, bigrams.keys)).sum()
        return chosen - (contexts.values * log_rising(value, contexts.keys)).sum()

    return draw_positive(current, log_likelihood, mean, random)


class BuddyTotals:
    """Sums shared bigrams over the topics, for a predictor. In other models it stays empty."""

    def __init__(self, kind: ModelKind, words: int) -> None:
        self._shared, self._followers = kind.shared_bigrams, np.zeros(words, np.int64)
        self._kept: list[Tally] = []

    def add(self, counts: Counts, kept: Array) -> None:
        if self._shared:
            self._followers += self._by_first_word(counts.bigrams())
            self._kept.append(counts.select(kept).bigrams())

    def arrays(self, keys: Array, concentrations: Array) -> tuple[Array, Array]:
        """Returns a predictor's `buddies` and `buddy_priors`, given its `keys`."""
        if not self._shared:
            return np.zeros(0, np.int64), np.zeros(0)
        kept = Tally.total(self._kept)
        followers = self._by_first_word(kept)
        return np.append(followers, kept.at(keys)), concentrations[1] + self._followers - followers

    def _by_first_word(self, bigrams: Tally) -> Array:
        return sum_by(split_keys(bigrams.keys)[0], bigrams.values, len(self._followers))


def buddy_chances(buddies: Array, priors: Array, ngrams: Ngrams, sequences: Array) -> Array:
    """Returns the chance of each bigram's second word after its first. An unknown sequence is -1."""
    counts, known, rows = np.zeros(len(ngrams)), np.flatnonzero(sequences >= 0), ngrams.level(1)
    counts[known] = buddies.take(sequences[known])
    firsts = ngrams.prefixes()[rows]
    backoffs = priors.take(sequences[firsts])
    return (counts[rows] + backoffs / len(priors)) / (counts[firsts] + backoffs)
