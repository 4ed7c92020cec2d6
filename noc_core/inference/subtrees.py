"""What each subtree's words are, so that a descent can choose among them (docs/models.md, "Descent")."""

from dataclasses import dataclass

import numpy as np

from cython_ext.topic_prior import TopicPrior
from noc_core.arrays import Array, pair_keys
from noc_core.portable_math import log

# The layout of `Rate` in descent.pxd.
RATE = np.dtype([("first_child", "i4"), ("children", "u2"), ("topic", "u2"), ("gain", "f4"), ("own", "f4")])
_LEAST_CHANCE = 1e-30  # so that the root of a flat model still has a logarithm
_DISHES_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Subtrees:
    log_priors: Array  # [topic]: the log of the chance that a first draw lies in its subtree
    word_starts: Array  # [word + 1]: its first rate
    rates: Array  # one for each subtree in which a topic has the word

    @classmethod
    def of(cls, parents: Array, prior: TopicPrior, menus: Array, topics: Array, weights: Array) -> "Subtrees":
        """Takes the words' menus, and each dish's topic and own weight."""
        from scipy import sparse  # late, as a search with an index does without it

        from noc_core.matrices import product
        from noc_core.tree import Tree

        chances = prior.mixes(np.zeros((1, len(parents)), np.float32))[0].astype(float).clip(_LEAST_CHANCE)
        below = Tree(parents).subtrees()
        totals = product(below, chances)
        shares = below.multiply(chances).T.multiply(1 / totals).tocsr()  # [topic, subtree]
        parts, word_starts, first = [], [np.zeros(1, np.int64)], 0
        cuts = np.flatnonzero(np.diff(menus[:-1] // _DISHES_AT_ONCE)) + 1
        for words in np.split(np.arange(len(menus) - 1), cuts):
            starts = menus[words[0] : words[-1] + 2]
            dishes = slice(starts[0], starts[-1])
            own = sparse.csr_matrix(
                (weights[dishes], topics[dishes], starts - starts[0]), (len(words), len(parents))
            )
            mixed = product(own, shares).sorted_indices()
            rates = np.zeros(mixed.nnz, RATE)
            lengths = np.diff(mixed.indptr)
            owners = np.repeat(np.arange(len(words)), lengths)
            keys = pair_keys(owners, mixed.indices)
            rates["topic"] = mixed.indices
            rates["gain"] = log(1 + mixed.data / mixed.data[mixed.indptr[owners]])
            served = own.tocoo()
            has_weight = served.data > 0
            rates["own"][keys.searchsorted(pair_keys(served.row, served.col)[has_weight])] = served.data[
                has_weight
            ]
            children = np.flatnonzero(mixed.indices)
            above = keys.searchsorted(pair_keys(owners[children], parents[mixed.indices[children]]))
            rates["children"] = np.bincount(above, minlength=len(rates))
            eldest = np.diff(above, prepend=-1) > 0
            rates["first_child"][above[eldest]] = first + children[eldest]
            parts.append(rates)
            word_starts.append(first + mixed.indptr[1:].astype(np.int64))
            first += len(rates)
        # With a spare rate, so that the array is never empty.
        rates = np.concatenate([*parts, np.zeros(1, RATE)])
        return cls(log(totals).astype(np.float32), np.concatenate(word_starts), rates)
