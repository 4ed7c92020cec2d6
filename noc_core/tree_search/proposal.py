"""A tree that the search found, and that the tokens have yet to follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.tree import Tree
from noc_core.tree_search.regions import Division
from noc_core.tree_search.subtree import Graft


@dataclass(frozen=True)
class TreeProposal:
    """The driver's part of it. Each search's passages and counts stay in a `Subtree` block."""

    tree: Tree
    passages: Array  # [topic]: about those in a leaf, as is the next
    loads: Array
    is_open: Array  # [topic]: whether it is a leaf that is worth a search of its own
    is_newborn: Array  # [topic]: whether it is a leaf that may have a twin in another region
    pinned: Array  # [pin]: its leaf, or -1
    successors: Array  # [topic of the sampler's tree]: the one that goes on from it, or -1
    shared_rates: Tally  # (word, topic) -> the rate that its children share
    subtrees: list[str] = field(default_factory=list)  # by their numbers; empty once searched again
    leaf_topics: Tally = field(default_factory=lambda: Tally.of(np.zeros(0, np.int64)))  # (subtree, leaf) ->
    placements: list[str] = field(default_factory=list)  # [shard]; none while there is one subtree
    keeps_branches: bool = True  # whether the sampler's inner topics go on as they are
    rounds: int = 0  # of the search, so far
    figures: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, tree: Tree, loads: Array, pinned: Array) -> "TreeProposal":
        """Stands for the sampler's tree, before any search."""
        no_rates = Tally.of(np.zeros(0, np.int64), np.zeros(0))
        nothing = np.zeros(len(tree))
        return cls(tree, nothing, loads, nothing > 0, nothing > 0, pinned, np.arange(len(tree)), no_rates)

    def weights(self) -> Array:
        return self.tree.shares_among_siblings(self.tree.subtree_sums(self.passages + 1.0))

    def topics_of(self, subtree: int, leaves: int) -> Array:
        """Gives the topic of each of that subtree's leaves, or -1 if a later search has replaced it."""
        return self.leaf_topics.at(pair_keys(subtree, np.arange(leaves)), missing=-1)

    def next_subtrees(self, division: Division) -> Array:
        """[topic]: the subtree that will hold a leaf's passages once those regions have been searched."""
        subtrees = np.zeros(len(self.tree), np.int64)
        subtrees[self.leaf_topics.values] = split_keys(self.leaf_topics.keys)[0]
        return np.where(division.regions < 0, subtrees, len(self.subtrees) + division.regions)

    def grafted(
        self,
        division: Division,
        found: Mapping[int, tuple[str, Graft]],
        placements: list[str],
        keep_first_level: bool,
    ) -> "TreeProposal":
        """Puts each region's new topics in the place of its leaves. An empty region is not `found`."""
        old, parents = len(self.tree), self.tree.parents
        is_leaf, is_divided = self.tree.child_counts() == 0, not division.is_whole
        stays = (division.regions < 0) & is_leaf
        leaves, loads, passages = [np.flatnonzero(stays)], [self.loads[stays]], [self.passages[stays]]
        kept = stays[self.leaf_topics.values]
        keys, topics = [self.leaf_topics.keys[kept]], [self.leaf_topics.values[kept]]
        rates, is_open = [self.shared_rates], [np.zeros(stays.sum(), bool)]
        is_newborn = [self.is_newborn[stays]]
        pinned = np.where(np.append(stays, False)[self.pinned], self.pinned, -1)
        goes_on = stays | (~is_leaf & is_divided)
        successors = np.where(goes_on, np.arange(old), -1)
        successors[0] = 0
        for region, (_, graft) in sorted(found.items()):
            # Every search numbered its topics on from the old tree's.
            numbers = np.concatenate([np.arange(old), len(parents) + np.arange(len(graft.parents)), [-1]])
            parents = np.append(parents, numbers[graft.parents])
            leaves.append(numbers[graft.leaves])
            loads.append(graft.loads)
            passages.append(graft.passages)
            is_open.append(np.full(len(graft.leaves), graft.is_open))
            is_newborn.append(graft.is_newborn)
            keys.append(pair_keys(len(self.subtrees) + region, np.arange(len(graft.leaves))))
            topics.append(leaves[-1])
            rates.append(_renumbered(graft.shared_rates, numbers))
            pinned = np.maximum(pinned, numbers[graft.pinned])
            successors = np.maximum(successors, numbers[graft.successors])

        is_theme = (parents == 0) & (np.arange(len(parents)) < old) & is_divided
        tree, numbers, is_absorbed = _simplified(parents, np.concatenate(leaves), is_theme & keep_first_level)
        numbers = np.append(numbers, [-1])

        def by_topic(values: list[Array]) -> Array:
            spread = np.zeros(len(tree), values[-1].dtype)
            spread[numbers[np.concatenate(leaves)]] = np.concatenate(values)
            return spread

        live = set(split_keys(keys[0])[0].tolist())
        subtrees = [name if number in live else "" for number, name in enumerate(self.subtrees)]
        grafts = [graft for _, graft in found.values()]
        return TreeProposal(
            tree=tree,
            passages=by_topic(passages),
            loads=by_topic(loads),
            is_open=by_topic(is_open),
            is_newborn=by_topic(is_newborn),
            pinned=numbers[pinned],
            successors=np.append(numbers[successors], [-1])[self.successors],
            shared_rates=_renumbered(Tally.join(rates), np.where(is_absorbed, -1, numbers[:-1])),
            subtrees=subtrees
            + [found[region][0] if region in found else "" for region in range(len(division))],
            leaf_topics=Tally(np.concatenate(keys), numbers[np.concatenate(topics)]),
            placements=placements,
            keeps_branches=self.keeps_branches and is_divided,
            rounds=self.rounds + 1,
            figures={
                "leaves": sum(map(len, leaves)),
                "regions": len(found),
                "score": _mean_score(found),
                "limited": any(graft.limited for graft in grafts) or self.figures.get("limited", False),
                "halved": any(graft.halved for graft in grafts),
            },
        )


def _simplified(parents: Array, leaves: Array, protected: Array) -> tuple[Tree, Array, Array]:
    """Drops what holds none of the leaves, and joins an only child to its parent, unless that is the root.

    It also gives each topic's new number, and whether it was joined. Parents must come before their children.
    """
    kept = protected.copy()
    kept[leaves] = True
    for topic in range(len(parents) - 1, 0, -1):
        kept[parents[topic]] |= kept[topic]
    children = np.bincount(parents[1:][kept[1:]], minlength=len(parents))
    is_only = kept & (parents > 0) & (children[parents] == 1)
    targets = np.arange(len(parents))
    for topic in np.flatnonzero(is_only).tolist():
        targets[topic] = targets[parents[topic]]
    tree, numbers = Tree.arrange(np.append([-1], targets[parents[1:]]), kept & ~is_only)
    return tree, numbers[targets], is_only


def _renumbered(rates: Tally, numbers: Array) -> Tally:
    words, topics = split_keys(rates.keys)
    kept = numbers[topics] >= 0
    return Tally.of(pair_keys(words[kept], numbers[topics[kept]]), rates.values[kept])


def _mean_score(found: Mapping[int, tuple[str, Graft]]) -> float:
    scores, weights = np.transpose(
        [(graft.score, graft.passages.sum()) for _, (_, graft) in sorted(found.items())]
    )
    return round(float((scores * weights).sum() / weights.sum()), 4)
