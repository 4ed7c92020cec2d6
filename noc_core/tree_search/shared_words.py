"""Which words a topic's children share, and so which belong to it (docs/tree.md, "The tokens follow")."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, pair_keys
from noc_core.matrices import product
from noc_core.tree import Tree


def shared_rates(words: sparse.csr_matrix, tree: Tree, flat: bool) -> Tally:
    """(word, topic) -> the rate that its children share, or for a leaf its own. `words` is [leaf, word].

    A leaf's rates are given only for words that some topic's children share.
    """
    if flat:
        return Tally.of(np.zeros(0, np.int64), np.zeros(0))
    held = sparse.csr_matrix(product(tree.subtrees(), words), dtype=float)
    held.data /= np.repeat(np.asarray(held.sum(axis=1)).ravel(), np.diff(held.indptr))
    keys, rates, is_shared = [], [], np.zeros(words.shape[1], bool)
    for parent in np.flatnonzero(tree.child_counts()):
        shared, own_rates = _shared_by(held[tree.parents == parent].tocsc())
        keys.append(pair_keys(shared, parent))
        rates.append(own_rates)
        is_shared[shared] = True
    leaves, shared = np.flatnonzero(tree.child_counts() == 0), np.flatnonzero(is_shared)
    own = held[leaves][:, shared].tocoo()
    return Tally.of(
        np.concatenate([*keys, pair_keys(shared[own.col], leaves[own.row])]),
        np.concatenate([*rates, own.data]),
    )


def _shared_by(rates: sparse.csc_matrix) -> tuple[Array, Array]:
    """From [child, word], the words that most children use, and the rate that they share."""
    children = rates.shape[0]
    words = np.flatnonzero(np.diff(rates.indptr) > max(children // 2, 1))
    rising = np.sort(rates[:, words].toarray(), axis=0)
    medians = rising[-1 - children // 2]
    # A median far below the mean is one child's word, which strays into the others' passages.
    return words, medians * (medians / rising.mean(axis=0)).clip(max=1)
