"""Holds the shape of the topic tree."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from noc_core.arrays import Array


@dataclass(frozen=True)
class Tree:
    parents: Array  # [topic], breadth first with siblings together; the root is 0 and has -1

    @classmethod
    def arrange(cls, parents: Array, kept: Array, ranks: Array | None = None) -> tuple["Tree", Array]:
        """Orders the kept topics breadth first, siblings by rank. Also gives their new numbers, or -1."""
        new_numbers = np.full(len(parents), -1)
        level = np.array([0])
        order: list[int] = []
        while len(level):
            new_numbers[level] = np.arange(len(level)) + len(order)
            order += level.tolist()
            level = np.flatnonzero(kept & np.isin(parents, level))
            level = level[np.lexsort((level if ranks is None else ranks[level], new_numbers[parents[level]]))]
        return cls(np.append(-1, new_numbers[parents[order[1:]]])), new_numbers

    def __len__(self) -> int:
        return len(self.parents)

    def levels(self) -> Array:
        levels = np.zeros(len(self), np.int64)
        for topic in range(1, len(self)):
            levels[topic] = levels[self.parents[topic]] + 1
        return levels

    def child_counts(self) -> Array:
        return np.bincount(self.parents[1:], minlength=len(self))

    def subtree_sums(self, values: Array) -> Array:
        """Sums over each topic's subtree, along the first axis."""
        sums = values.copy()
        for topic in range(len(self) - 1, 0, -1):
            sums[self.parents[topic]] += sums[topic]
        return sums

    def ancestors_at(self, level: int) -> Array:
        """Gives each topic's ancestor at the level; a topic at or above it stands for itself."""
        ancestors = np.arange(len(self))
        for topic in np.flatnonzero(self.levels() > level):
            ancestors[topic] = ancestors[self.parents[topic]]
        return ancestors

    def path_products(self, values: Array) -> Array:
        """Multiplies the values on the path down to each topic, without the root's."""
        products = np.ones(len(self))
        for topic in range(1, len(self)):
            products[topic] = products[self.parents[topic]] * values[topic]
        return products

    def shares_among_siblings(self, values: Array) -> Array:
        sums = np.bincount(self.parents[1:], values[1:], len(self))
        return np.append(1.0, values[1:] / sums[self.parents[1:]])

    def subtrees(self) -> sparse.csr_array:
        """Marks [topic, topic] with a one where the second is the first or lies below it."""
        above = np.concatenate([self.ancestors_at(level) for level in range(self.levels().max() + 1)])
        pairs = (above, np.resize(np.arange(len(self)), len(above)))
        return sparse.csr_array((np.ones(len(above), bool), pairs), (len(self), len(self))).astype(np.int64)
