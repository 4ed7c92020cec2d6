"""The merged counts as map tasks fetch them (docs/architecture.md, "What a shard sees")."""

import math
from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.ngrams import Ngrams
from noc_core.model.kinds import ModelKind
from noc_core.sampling.restaurants import Restaurants
from noc_core.storage.schema import stored_as

SHARED_TOKENS = 64_000_000  # near this size, fetching all counts starts to rival sampling


def least_shared(tokens: int, shards: int) -> int:
    """The occurrences that a dish needs: one in so many tokens, which only a bounded number can have.

    A lone shard sees all, and stays exact.
    """
    return min(math.ceil(tokens / SHARED_TOKENS), shards)


@stored_as("shared_counts")
@dataclass(frozen=True)
class SharedCounts:
    ngrams: Ngrams
    dishes: Array  # this and the next as in `Restaurants`; their sums include the dishes that were left out
    totals: Array
    switches: Array | None  # [unigram row, (ended, went on)], if each topic has its own or bigrams are shared
    bigrams: Array | None  # [bigram row]: its occurrences, if all topics share them

    @classmethod
    def of(cls, restaurants: Restaurants, kind: ModelKind, least: int = 1) -> "SharedCounts":
        counts, ngrams = restaurants.counts, restaurants.counts.ngrams
        kept = counts.common(least)
        has_switches = kind.switch_by_topic or kind.shared_bigrams
        return cls(
            ngrams.select(kept),
            restaurants.dishes.compress(kept, axis=0),
            restaurants.totals,
            counts.switches()[kept[ngrams.level(0)]].astype(np.int32) if has_switches else None,
            counts.occurrences[ngrams.level(1)][kept[ngrams.level(1)]] if kind.shared_bigrams else None,
        )
