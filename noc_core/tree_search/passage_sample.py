"""What the search for the tree sees of a corpus: a bounded sample of passages, and sums for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.corpus.passages import Passages
from noc_core.matrices import matrix_of, sum_rows, tally_of


@dataclass(frozen=True)
class PassageSample:
    shards: int  # the first so many were surveyed
    sample: Passages
    places: Array  # [passage of the sample]: (shard, passage)
    leaves: Array  # [passage of the sample]: its leaf, or -1
    other_passages: Tally  # leaf -> those not in the sample
    other_features: Tally  # (leaf, feature) -> those of them that have it

    @classmethod
    def of(cls, shard: int, passages: Passages, leaves: Array | None, sampled: Array) -> "PassageSample":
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

    def bags(self) -> tuple[sparse.csr_matrix, Array]:
        """A row for each passage of the sample and then for each summed leaf; and each column's feature."""
        bags, leaves = self.sample.features(), self.other_passages.keys
        if len(leaves):
            width = max(bags.shape[1], split_keys(self.other_features.keys)[1].max() + 1)
            bags.resize(len(self.sample), width)
            bags = sparse.vstack(
                [bags, matrix_of(self.other_features, (leaves[-1] + 1, width))[leaves]], "csr"
            )
        used = np.zeros(bags.shape[1], bool)
        used[bags.indices] = True
        bags.indices = (np.cumsum(used, dtype=np.int32) - 1)[bags.indices]
        return sparse.csr_matrix((bags.data, bags.indices, bags.indptr)), np.flatnonzero(used)

    def reordered(self, order: Array) -> "PassageSample":
        return replace(
            self, sample=self.sample.select(order), places=self.places[order], leaves=self.leaves[order]
        )

    @classmethod
    def total(cls, parts: Sequence["PassageSample"]) -> "PassageSample":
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
