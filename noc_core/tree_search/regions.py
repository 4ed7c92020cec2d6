"""Divides a tree into regions, which are searched side by side (docs/tree.md, "Dividing the search")."""

import math
from dataclasses import dataclass, replace

import numpy as np

from noc_core.arrays import Array
from noc_core.model.settings import Settings
from noc_core.tree import Tree

# Loads are in samples. A region is well under one, so that it is seen whole even if it was guessed low.
REGION_LOAD = 0.5
# A search finds finer leaves in a narrower region, so subtrees under this share of one are searched together.
SMALL_SHARE = 0.25


@dataclass(frozen=True)
class Division:
    """Which search each topic's passages go to, and where the leaves that come of them may hang."""

    tree: Tree
    regions: Array  # [topic]: its region, or -1 if it is left as it is
    hosts: Array | None  # [topic]: the parent of its passages' new leaves; None if the whole tree is new
    shares: Array  # [region]: of its passages, that fit in a sample
    budgets: Array  # [region]: the most topics that may stand for its leaves
    is_pooled: bool = False  # whether the regions gather leaves from all over the tree

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def is_whole(self) -> bool:
        return self.hosts is None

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
        hosts = np.where(has_room, np.arange(len(tree)), tree.parents)
        return cls._of(tree, loads, _regions(tree, loads, is_open, REGION_LOAD), hosts, settings)

    @classmethod
    def beside(cls, tree: Tree, loads: Array, settings: Settings) -> "Division":
        """All leaves are searched again, and the topics above them stay."""
        regions = _regions(tree, loads, tree.child_counts() == 0, REGION_LOAD)
        return cls._of(tree, loads, regions, _own_parents(tree, settings), settings)

    @classmethod
    def pooled(cls, tree: Tree, loads: Array, is_newborn: Array, settings: Settings) -> "Division":
        """The newborn leaves meet in as few regions as hold them, so that twins can be merged."""
        division = cls._of(
            tree, loads, _regions(tree, loads, is_newborn, 1), _own_parents(tree, settings), settings
        )
        return replace(division, is_pooled=True)

    @classmethod
    def _of(cls, tree: Tree, loads: Array, regions: Array, hosts: Array, settings: Settings) -> "Division":
        is_open = regions >= 0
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


def _own_parents(tree: Tree, settings: Settings) -> Array:
    """A leaf's successors take its place, unless it is one of a given number of themes."""
    is_theme = (tree.parents == 0) & bool(settings.themes)
    return np.where((tree.child_counts() == 0) & ~is_theme, tree.parents.clip(0), np.arange(len(tree)))


def _regions(tree: Tree, loads: Array, is_open: Array, most: float) -> Array:
    """Gives each open leaf its region, and other topics -1. A region is a whole subtree wherever one fits."""
    pieces = [[[topic]] if is_open[topic] else [] for topic in range(len(tree))]
    for topic in reversed(range(len(tree))):
        pieces[topic] = _packed(pieces[topic], loads, most)
        if topic:
            pieces[tree.parents[topic]] += pieces[topic]
    regions = np.full(len(tree), -1)
    for region, leaves in enumerate(sorted(pieces[0], key=lambda piece: -loads[piece].sum())):
        regions[leaves] = region
    return regions


def _packed(pieces: list[list[int]], loads: Array, most: float) -> list[list[int]]:
    """Joins all the pieces if they fit in one region, and else the small ones into about equal parts."""
    weighed = sorted(((loads[piece].sum(), piece) for piece in pieces), reverse=True)
    if sum(load for load, _ in weighed) <= most:
        large, small, count = [], weighed, 1
    else:
        large = [piece for load, piece in weighed if load >= SMALL_SHARE * most]
        small = weighed[len(large) :]
        count = max(math.ceil(sum(load for load, _ in small) / ((1 - SMALL_SHARE) * most)), 1)
    joined, sums = [list[int]() for _ in range(count)], np.zeros(count)
    for load, piece in small:
        joined[sums.argmin()] += piece
        sums[sums.argmin()] += load
    return large + list(filter(None, joined))
