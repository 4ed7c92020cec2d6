"""Matches the topics of a new tree to those of the last, by the passages that they have in common."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.matrices import count_pairs, largest_columns, product
from noc_core.tree import Tree


def find_homes(groups: Array, old_leaves: Array, old_tree: Tree) -> Array:
    """[group]: the old first-level topic that had most of it, or -1."""
    known = old_leaves >= 0
    branches = old_tree.ancestors_at(1)[old_leaves[known]]
    return largest_columns(count_pairs(groups[known], branches, (groups.max() + 1, len(old_tree))))


def find_successors(old_tree: Tree, tree: Tree, old_leaves: Array, new_leaves: Array) -> Array:
    """A leaf's heir has most of its passages. A branch's heir has most of the passages that either has."""
    known = old_leaves >= 0
    by_leaf = count_pairs(old_leaves[known], new_leaves[known], (len(old_tree), len(tree)))
    common = product(product(old_tree.subtrees(), by_leaf), tree.subtrees().T)
    before, after = common[:, [0]].toarray().ravel(), common[[0]].toarray().ravel()
    pairs = common.tocoo()
    old, new = pairs.row, pairs.col
    was_leaf, is_leaf = old_tree.child_counts()[old] == 0, tree.child_counts()[new] == 0
    shares = pairs.data / np.where(is_leaf, before[old], before[old] + after[new] - pairs.data)
    alike = (was_leaf == is_leaf) & (new > 0) & (shares > 0.5)
    successors = largest_columns(sparse.coo_matrix((shares[alike], (old[alike], new[alike])), pairs.shape))
    successors[0] = 0
    return successors
