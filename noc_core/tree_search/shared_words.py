"""Which words a topic's children share, and so which belong to it (docs/tree.md, "The tokens follow")."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, pair_keys
from noc_core.matrices import sum_rows


def shared_rates(words: sparse.csr_matrix, parents: Array, leaves: Array, inner: Array) -> Tally:
    """Gives (word, topic) -> the rate that its children share, for the `inner` topics.

    `words` has the tokens of each of the `leaves`, which are topics of the tree with those `parents`.
    """
    held, rows, topics = sparse.csr_matrix((len(parents), words.shape[1])), np.arange(len(leaves)), leaves
    while len(rows):
        held += sum_rows(words[rows], topics, len(parents))
        rows, topics = rows[topics > 0], parents[topics[topics > 0]]
    held, has_words = _rates_of(held), held.getnnz(axis=1) > 0
    parts = [Tally(np.zeros(0, np.int64), np.zeros(0))]
    for parent in inner.tolist():
        shared, rates = _shared_by(held[(parents == parent) & has_words].tocsc())
        parts.append(Tally(pair_keys(shared, parent), rates))
    return Tally.total(parts)


def _rates_of(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    rates = sparse.csr_matrix(counts, dtype=float, copy=True)
    rates.data /= np.repeat(np.asarray(rates.sum(axis=1)).ravel(), np.diff(rates.indptr))
    return rates


def _shared_by(rates: sparse.csc_matrix) -> tuple[Array, Array]:
    """From [child, word], the words that most children use, and the rate that they share."""
    children = rates.shape[0]
    words = np.flatnonzero(np.diff(rates.indptr) > max(children // 2, 1))
    rising = np.sort(rates[:, words].toarray(), axis=0)
    medians = rising[-1 - children // 2]
    # A median far below the mean is one child's word, which strays into the others' passages.
    return words, medians * (medians / rising.mean(axis=0)).clip(max=1)
