"""Finds near copies of one text, which would each earn a leaf of their own (docs/tree.md, "Copies")."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, pair_keys

FEWEST_WORDS = 20  # different ones; shorter texts are alike by chance
LEAST_OVERLAP = 2 / 3  # of the words that either has
MOST_COPIES = 30  # more are a subject, as a form letter is
BANDS, HASHES = 6, 3  # of MinHash


def find_originals(words: sparse.csr_matrix, fixed: Array) -> Array:
    """Gives each passage the first of its copies, or itself. The `fixed` ones count as no copies."""
    from scipy.sparse.csgraph import connected_components  # late, as only a divided search needs it

    originals = np.arange(words.shape[0])
    rows = np.flatnonzero((words.getnnz(axis=1) >= FEWEST_WORDS) & ~fixed)
    if not len(rows):
        return originals
    holds, random = words[rows].sign(), np.random.default_rng(0)
    firsts, seconds = np.hstack([_copies(holds, random) for _ in range(BANDS)])
    pairs = sparse.csr_matrix((np.ones(len(firsts)), (firsts, seconds)), (len(rows), len(rows)))
    sets = connected_components(pairs, directed=False)[1]
    _, leaders, sizes = np.unique(sets, return_index=True, return_counts=True)
    originals[rows] = np.where(sizes[sets] <= MOST_COPIES, rows[leaders[sets]], rows)
    return originals


def _copies(holds: sparse.csr_matrix, random: np.random.Generator) -> Array:
    """Pairs each passage with the first that has the same hashes, if the two do overlap."""
    ranks = (random.permutation(holds.shape[1])[holds.indices] for _ in range(HASHES))
    buckets = np.zeros(holds.shape[0], np.int64)
    for each in ranks:  # `np.unique` over whole rows would be slow, and hold the GIL
        keys = pair_keys(buckets, np.minimum.reduceat(each, holds.indptr[:-1]))
        _, leaders, buckets = np.unique(keys, return_index=True, return_inverse=True)
    firsts, sizes = leaders[buckets], holds.getnnz(axis=1)
    seconds = np.flatnonzero(firsts != np.arange(len(firsts)))
    firsts = firsts[seconds]
    shared = holds[firsts].multiply(holds[seconds]).getnnz(axis=1)
    return np.array([firsts, seconds])[:, shared >= LEAST_OVERLAP * (sizes[firsts] + sizes[seconds] - shared)]
