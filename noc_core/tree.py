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
        return cls(np.append([-1], new_numbers[parents[order[1:]]])), new_numbers

    def __len__(self) -> int:
        return len(self.parents)

    def levels(self) -> Array:
        return np.bincount(self._paths()[1]) - 1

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
        ancestors, levels = np.arange(len(self)), self.levels()
        for below in range(levels.max(), level, -1):
            ancestors = np.where(levels >= below, self.parents[ancestors], ancestors)
        return ancestors

    def path_products(self, values: Array) -> Array:
        """Multiplies the values on the path down to each topic, without the root's."""
        products, levels = np.ones(len(self)), self.levels()
        for level in range(1, levels.max() + 1):
            topics = np.flatnonzero(levels == level)
            products[topics] = products[self.parents[topics]] * values[topics]
        return products

    def shares_among_siblings(self, values: Array) -> Array:
        sums = np.bincount(self.parents[1:], values[1:], len(self))
        return np.append([1.0], values[1:] / sums[self.parents[1:]])

    def subtrees(self) -> sparse.csr_array:
        """Marks [topic, topic] with a one where the second is the first or lies below it."""
        above, topics = self._paths().astype(np.int32)  # wide indices would spread to every product
        return sparse.csr_array((np.ones(len(above), np.int64), (above, topics)), (len(self), len(self)))

    def _paths(self) -> Array:
        """Pairs each topic with itself and with all above it: [(above, topic), pair]."""
        steps = [np.tile(np.arange(len(self)), (2, 1))]
        while steps[-1].size:
            above, topics = steps[-1][:, steps[-1][0] > 0]
            steps.append(np.stack([self.parents[above], topics]))
        return np.concatenate(steps, axis=1)
