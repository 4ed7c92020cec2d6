"""What the search for the tree sees of a corpus: a bounded sample of passages, and sums for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from noc_core.arrays import Array, Tally, pair_keys
from noc_core.matrices import sum_rows, tally_of
from noc_core.structure.passages import Passages


@dataclass(frozen=True)
class Survey:
    shards: int  # the first so many were surveyed
    sample: Passages
    places: Array  # [passage of the sample]: (shard, passage)
    leaves: Array  # [passage of the sample]: its leaf, or -1
    other_passages: Tally  # leaf -> those not in the sample
    other_features: Tally  # (leaf, feature) -> those of them that have it

    @classmethod
    def of(cls, shard: int, passages: Passages, leaves: Array | None, sampled: Array) -> "Survey":
        leaves = np.full(len(passages), -1) if leaves is None else leaves
        summed = ~sampled & (leaves >= 0)
        features = sum_rows(passages.select(summed).features(), leaves[summed], leaves.max(initial=0) + 1)
        return cls(
            shard + 1,
            passages.select(sampled),
            pair_keys(shard, np.flatnonzero(sampled)),
            leaves[sampled],
            Tally.of(leaves[summed]),
            tally_of(features),
        )

    def reordered(self, order: Array) -> "Survey":
        return replace(
            self, sample=self.sample.select(order), places=self.places[order], leaves=self.leaves[order]
        )

    @classmethod
    def total(cls, parts: Sequence["Survey"]) -> "Survey":
        return cls(
            max(part.shards for part in parts),
            Passages(
                np.concatenate([part.sample.words for part in parts]),
                np.concatenate([part.sample.lengths for part in parts]),
            ),
            np.concatenate([part.places for part in parts]),
            np.concatenate([part.leaves for part in parts]),
            Tally.total([part.other_passages for part in parts]),
            Tally.total([part.other_features for part in parts]),
        )
