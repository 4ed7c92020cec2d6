"""Which words a topic's children share, and so which belong to it (docs/tree.md, "The tokens follow")."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Tally, pair_keys, split_keys
from noc_core.models.tree import Tree


def shared_rates(words: sparse.csr_matrix, tree: Tree, flat: bool) -> Tally:
    """(topic, word) -> the rate that its children share, or for a leaf its own. `words` is [leaf, word].

    A leaf's rates are given only for words that some topic's children share.
    """
    held = (tree.subtrees() @ words).tocoo()
    topics, rates = held.row, held.data / np.bincount(held.row, held.data)[held.row]
    below = np.flatnonzero(topics > 0)
    keys = pair_keys(tree.parents[topics[below]], held.col[below])
    order = np.lexsort((-rates[below], keys))
    falling = rates[below][order]
    keys, firsts, users = np.unique(keys[order], return_index=True, return_counts=True)
    children = tree.child_counts()[split_keys(keys)[0]]
    shared = (users > children // 2) & (users > 1) & (not flat)
    medians = falling[(firsts + children // 2)[shared]]
    means = (np.bincount(np.repeat(np.arange(len(keys)), users), falling, len(keys)) / children)[shared]
    own = (tree.child_counts()[topics] == 0) & np.isin(held.col, split_keys(keys[shared])[1])
    return Tally.of(
        np.append(keys[shared], pair_keys(topics[own], held.col[own])),
        # A median far below the mean is one child's word, which strays into the others' passages.
        np.append(medians * (medians / means).clip(max=1), rates[own]),
    )
