"""Decides where in the tree a region's new leaves hang, by where their passages came from."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.matrices import count_pairs, largest_columns, product
from noc_core.model.settings import Settings
from noc_core.tree_search.regions import Division

PART_SHARE = 0.75  # of a new leaf's passages from one old leaf, for it to be a part of that one
FEWEST_PARTS = 3  # for an old leaf to become their parent; two may be no more than a search's chance


def choose_hosts(groups: Array, old_leaves: Array, division: Division, settings: Settings) -> Array:
    """Gives each new leaf's parent. Both arrays have an entry for each passage, and an old leaf may be -1."""
    tree, hosts, known = division.tree, division.hosts, old_leaves >= 0
    assert hosts is not None
    # A passage without a leaf votes for the root, unless --themes has closed the first level.
    fallback = np.bincount(hosts[old_leaves[known]], minlength=1).argmax() if settings.themes else 0
    shape, sizes = (groups.max() + 1, len(tree)), np.bincount(groups)
    votes = count_pairs(groups, np.where(known, hosts[old_leaves], fallback), shape)
    chosen = largest_columns(votes)
    if division.is_pooled:
        # A new theme is strewn over many branches, and belongs to none that had under half of it.
        held = product(votes, tree.subtrees().T).tocoo()
        has_most, deepest = 2 * held.data > sizes[held.row], np.zeros(len(sizes), np.int64)
        np.maximum.at(deepest, held.row[has_most], held.col[has_most])
        return np.where(deepest > 0, deepest, chosen) if settings.themes else deepest
    origins = count_pairs(groups[known], old_leaves[known], shape)
    sources, is_part = largest_columns(origins), _largest(origins, axis=1) > PART_SHARE * sizes
    has_fallen_apart = 2 * _largest(origins, axis=0) <= np.bincount(old_leaves[known], minlength=len(tree))
    has_fallen_apart &= np.bincount(sources[is_part], minlength=len(tree)) >= FEWEST_PARTS
    has_fallen_apart &= tree.levels() + 1 < settings.most_levels
    return np.where(is_part & has_fallen_apart[sources], sources, chosen)


def newborn(groups: Array, old_leaves: Array, topics: int) -> Array:
    """Says for each new leaf whether it does not simply go on from an old one.

    That holds for both parts of an old leaf that was split, since a new theme may be the larger part.
    """
    known, sizes = old_leaves >= 0, np.bincount(groups)
    origins = count_pairs(groups[known], old_leaves[known], (len(sizes), topics))
    old_sizes = np.bincount(old_leaves[known], minlength=topics)[largest_columns(origins)]
    return _largest(origins, axis=1) <= PART_SHARE * np.maximum(sizes, old_sizes)


def _largest(counts: sparse.csr_matrix, axis: int) -> Array:
    return counts.max(axis=axis).toarray().ravel()
