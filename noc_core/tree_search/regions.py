"""Divides a tree into regions, which are searched side by side (docs/tree.md, "Dividing the search")."""

import math
from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array
from noc_core.model.settings import Settings
from noc_core.tree import Tree

# A search finds finer leaves in a narrower region, so smaller subtrees than this are searched together.
LEAST_LOAD = 0.25


@dataclass(frozen=True)
class Division:
    """Which search each topic's passages go to, and where the leaves that come of them may hang."""

    tree: Tree
    regions: Array  # [topic]: its region, or -1 if it is left as it is
    hosts: Array | None  # [topic]: the parent of its passages' new leaves; None if the whole tree is new
    shares: Array  # [region]: of its passages, that fit in a sample
    budgets: Array  # [region]: the most topics that may stand for its leaves

    def __len__(self) -> int:
        return len(self.shares)

    @classmethod
    def whole(cls, tree: Tree, load: float, settings: Settings) -> "Division":
        """One search makes a new tree."""
        budget = settings.most_topics - settings.kind.count_topics(1)
        return cls(
            tree, np.zeros(len(tree), np.int64), None, np.array([min(1 / load, 1)]), np.array([budget])
        )

    @classmethod
    def below(cls, tree: Tree, loads: Array, is_open: Array, settings: Settings) -> "Division":
        """The open leaves get subtopics, or make way for finer leaves where --depth has no room."""
        has_room = tree.levels() + 1 < settings.most_levels
        return cls._of(tree, loads, is_open, np.where(has_room, np.arange(len(tree)), tree.parents), settings)

    @classmethod
    def beside(cls, tree: Tree, loads: Array, settings: Settings) -> "Division":
        """All leaves are searched again, and the topics above them stay."""
        is_leaf = tree.child_counts() == 0
        is_theme = (tree.parents == 0) & bool(settings.themes)
        hosts = np.where(is_leaf & ~is_theme, tree.parents.clip(0), np.arange(len(tree)))
        return cls._of(tree, loads, is_leaf, hosts, settings)

    @classmethod
    def _of(cls, tree: Tree, loads: Array, is_open: Array, hosts: Array, settings: Settings) -> "Division":
        regions = _regions(tree, loads, is_open)
        leaves = np.bincount(regions[is_open])
        region_loads = np.bincount(regions[is_open], loads[is_open]).clip(1e-9)
        room = max(settings.most_topics - settings.kind.count_topics(len(tree)), 0)
        budgets = leaves + (room * region_loads / region_loads.sum()).astype(np.int64)
        # A passage that has no leaf goes with the heaviest child of its topic.
        held = tree.subtree_sums(loads * is_open)
        for topic in np.lexsort((held, -tree.levels()))[:-1].tolist():
            if regions[topic] >= 0:
                regions[tree.parents[topic]] = regions[topic]
        return cls(tree, regions, hosts, (1 / region_loads).clip(max=1), budgets)

    def leaves_of(self, region: int) -> Array:
        return np.flatnonzero((self.regions == region) & (self.tree.child_counts() == 0))


def _regions(tree: Tree, loads: Array, is_open: Array) -> Array:
    """[topic]: an open leaf's region, or -1. Each is a whole subtree wherever that fits in one sample."""
    pieces = [[[topic]] if is_open[topic] else [] for topic in range(len(tree))]
    for topic in reversed(range(len(tree))):
        pieces[topic] = _packed(pieces[topic], loads)
        if topic:
            pieces[tree.parents[topic]] += pieces[topic]
    regions = np.full(len(tree), -1)
    for region, leaves in enumerate(sorted(pieces[0], key=lambda piece: -loads[piece].sum())):
        regions[leaves] = region
    return regions


def _packed(pieces: list[list[int]], loads: Array) -> list[list[int]]:
    """Joins all the pieces if they fit in one sample, and else the small ones into about equal parts."""
    weighed = sorted(((loads[piece].sum(), piece) for piece in pieces), reverse=True)
    if sum(load for load, _ in weighed) <= 1:
        large, small, count = [], weighed, 1
    else:
        large = [piece for load, piece in weighed if load >= LEAST_LOAD]
        small = weighed[len(large) :]
        count = max(math.ceil(sum(load for load, _ in small) / (1 - LEAST_LOAD)), 1)
    joined, sums = [list[int]() for _ in range(count)], np.zeros(count)
    for load, piece in small:
        joined[sums.argmin()] += piece
        sums[sums.argmin()] += load
    return large + list(filter(None, joined))
