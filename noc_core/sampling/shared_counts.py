"""The merged counts as map tasks fetch them (docs/architecture.md, "What a shard sees")."""

import math
from dataclasses import dataclass

from noc_core.arrays import Array
from noc_core.baselines.extra_counts import extras_to_share
from noc_core.corpus.ngrams import Ngrams
from noc_core.model.kinds import ModelKind
from noc_core.sampling.restaurants import Restaurants
from noc_core.storage.schema import stored_as

SHARED_TOKENS = 64_000_000  # near this size, fetching all counts starts to rival sampling


def least_shared(tokens: int, shards: int) -> int:
    """Says how often a dish must occur to be shared, which bounds their number. A lone shard sees all."""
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
    def of(cls, seated: Restaurants, kind: ModelKind, least: int = 1) -> "SharedCounts":
        counts, kept = seated.counts, seated.counts.common(least)
        dishes = seated.dishes.compress(kept, axis=0)
        return cls(counts.ngrams.select(kept), dishes, seated.totals, *extras_to_share(kind, counts, kept))
