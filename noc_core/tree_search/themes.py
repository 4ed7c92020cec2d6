"""Evens out a first level whose size was given (docs/tree.md, "A given number of themes")."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.portable_math import entr

MOST_PASSES = 6


def move_to_related(counts: sparse.csr_matrix, groups: Array, related: Array) -> Array:
    """Moves each leaf to the group where pooling loses the least information about its features.

    `counts` is [leaf, feature] and `related` is [leaf, leaf]. A leaf goes only where it has kin.
    """
    groups, count = groups.copy(), groups.max() + 1
    by_feature, weights = counts.tocsc(), np.asarray(counts.sum(axis=1), float).ravel()
    for _ in range(MOST_PASSES):
        before = groups.copy()
        for leaf in range(len(groups)):
            own, row = groups[leaf], counts[leaf]
            if (groups == own).sum() == 1:
                continue
            groups[leaf] = count
            entries, width = by_feature[:, row.indices].tocoo(), row.nnz
            pooled = np.bincount(groups[entries.row] * width + entries.col, entries.data, (count + 1) * width)
            pooled, sizes = pooled.reshape(count + 1, width), np.bincount(groups, weights)
            losses = (
                (entr(pooled + row.data) - entr(pooled)).sum(axis=1)
                - entr(sizes + weights[leaf])
                + entr(sizes)
            )
            open_groups = np.union1d(groups[related[leaf]], own)
            groups[leaf] = open_groups[losses[open_groups].argmin()]
        if (groups == before).all():
            break
    return groups
