"""Finds groups that only mix others, as passages on two themes do (docs/tree.md, "Blends")."""

import numpy as np
from scipy import sparse

from cython_ext.score import Scorer
from noc_core.arrays import Array
from noc_core.matrices import largest_columns, product
from noc_core.portable_math import kl_div, log

MIXING_STEPS = 30
CONCENTRATIONS = np.ldexp(1.0, np.arange(-6, 7, 2))  # to try, in the group's tokens


def find_blends(counts: sparse.csr_matrix, price: float) -> dict[int, int]:
    """Each group that does not earn its price over a mix of the others, with the main one in that mix.

    `counts` is [group, word], in tokens: unlike features, those of a mix are the mix of its parts'.
    """
    sizes = np.asarray(counts.sum(axis=1)).ravel().clip(1)
    base = (counts.getnnz(axis=0) + 0.5) / (counts.nnz + 0.5 * counts.shape[1])
    # A group's rate of a word is `seen`, plus `unseen` times the base.
    seen = product(sparse.diags(1 / sizes), counts - 0.5 * (counts > 0)).tocsc()
    unseen = counts.getnnz(axis=1) / 2 / sizes
    standing, blends = unseen > 0, {}
    suspects = np.flatnonzero(standing & (_own_evidence(counts, seen, sizes, base) <= price))
    for group in suspects[np.argsort(sizes[suspects], kind="stable")].tolist():
        if standing.sum() < 3:
            break
        standing[group] = False
        row = counts[group]
        weights, rates = _mix(row.data, seen[:, row.indices], unseen, base[row.indices], standing)
        if _gain_over(row.data, rates) > price:
            standing[group] = True
        else:
            blends[group] = weights
    return {group: int((weights + standing).argmax()) for group, weights in blends.items()}


def _own_evidence(counts: sparse.csr_matrix, seen: sparse.csc_matrix, sizes: Array, base: Array) -> Array:
    """[group]: a quick sign that it is no blend, from the words that it uses far more than any other does."""
    by_word = seen.T.copy()
    groups = largest_columns(by_word)
    rates = by_word.max(axis=1).toarray().ravel()
    by_word.data[by_word.indices == np.repeat(groups, np.diff(by_word.indptr))] = 0
    second, words = by_word.max(axis=1).toarray().ravel(), np.flatnonzero(groups >= 0)
    groups, rates, second = groups[words], rates[words], second[words]
    tokens, expected = rates * sizes[groups], (second + base[words]) * sizes[groups]
    surprise = kl_div(tokens, expected) * (tokens > expected) - log(counts.shape[1])
    return np.bincount(groups, surprise.clip(0), len(sizes))


def _mix(
    tokens: Array, seen: sparse.csc_matrix, unseen: Array, base: Array, allowed: Array
) -> tuple[Array, Array]:
    """The groups' weights that best explain the tokens, by EM, and the words' rates under them."""
    weights = allowed / allowed.sum()
    for _ in range(MIXING_STEPS):
        rates = product(weights, seen) + (weights * unseen).sum() * base
        ratios = tokens / rates
        weights = weights * (product(seen, ratios) + unseen * (ratios * base).sum()) / tokens.sum()
    return weights, rates


def _gain_over(tokens: Array, rates: Array) -> float:
    """The score of the tokens as a group, with the mix for its base."""
    bag, only = sparse.csr_matrix(tokens[None], dtype=np.int32), np.zeros(1, np.int32)
    return max(Scorer(bag, only + 1, rates, share * tokens.sum(), 0).score(only) for share in CONCENTRATIONS)
