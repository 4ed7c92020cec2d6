"""Turns a survey into the next tree, with all that the shards need to move their tokens into it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, sum_by
from noc_core.matrices import sum_rows, tally_of
from noc_core.model.settings import Settings
from noc_core.storage.schema import stored_as
from noc_core.tree import Tree
from noc_core.tree_search.anchors import Pins, anchor
from noc_core.tree_search.blends import find_blends
from noc_core.tree_search.branches import grow_branches
from noc_core.tree_search.grouping import Grouping, Prior
from noc_core.tree_search.passage_sample import PassageSample
from noc_core.tree_search.search import Effort, resize, search
from noc_core.tree_search.shared_words import shared_rates
from noc_core.tree_search.topic_matching import find_homes, find_successors

# What a leaf must gain in score, for each feature of an average passage. It sets how fine the tree is.
PRICE_PER_FEATURE = 1.0  # nats


@stored_as("outline")
@dataclass(frozen=True)
class TreeProposal:
    tree: Tree
    shards: int  # the first so many are in the counts
    places: Tally  # (shard, passage) -> leaf, for the sample
    passages: Array  # [topic]: those counted in a leaf
    features: Array  # [column]
    counts: Tally  # (leaf, column) -> passages
    prior: Prior
    rates: Tally  # (word, topic) -> a leaf's rate of it, or the one that a topic's children share
    old_tree: Tree | None
    successors: Array  # [old topic]: the one that goes on from it, or -1

    def weights(self) -> Array:
        return self.tree.shares_among_siblings(self.tree.subtree_sums(self.passages + 1.0))


def propose_tree(
    survey: PassageSample,
    old_tree: Tree | None,
    settings: Settings,
    effort: Effort,
    pins: Pins,
    random: np.random.Generator,
) -> tuple[TreeProposal, Array, dict[str, Any]]:
    """Also gives each pin's new leaf, and figures for the metrics."""
    sampled = len(survey.sample)
    survey, anchors = anchor(survey, pins)
    grouping, features, members, old_leaves = _leaves_before(
        survey, old_tree, settings, anchors, pins, random
    )
    words = survey.sample.word_counts()
    most, limited = settings.max_topics - settings.kind.count_topics(1), False
    _find_leaves(grouping, words, settings, most, effort)
    given, halved = _given_size(settings), grouping.count < (settings.themes or 0)
    # Beyond what the corpus bears, the cheapest split would be a single passage.
    grouping.halve_largest(given or settings.themes or 1)
    if given:
        resize(grouping, given)
    while True:
        if grouping.count > most:
            resize(grouping, most)
            limited = True
        counts = sum_rows(grouping.bags, grouping.groups, max(grouping.count, given or 0))
        homes = None if old_tree is None else find_homes(grouping.groups, members, old_leaves, old_tree)
        tree, leaves = grow_branches(counts, settings.depth, settings.themes, homes, random)
        if (excess := settings.kind.count_topics(len(tree)) - settings.max_topics) <= 0:
            break
        most = max(grouping.count - excess, settings.themes or 1)
    new_leaves = leaves[grouping.groups]
    successors = np.zeros(0, np.int64)
    if old_tree is not None:
        successors = find_successors(old_tree, tree, old_leaves, new_leaves, members)
        successors[old_leaves[sampled:]] = new_leaves[sampled:]  # where the sums went
    score, prior = round(grouping.score() / members.sum(), 4), grouping.prior
    del grouping
    outline = TreeProposal(
        tree=tree,
        shards=survey.shards,
        places=Tally.of(survey.places, new_leaves[:sampled]),
        passages=sum_by(new_leaves, members, len(tree)),
        features=features,
        counts=tally_of(sum_rows(counts, leaves, len(tree))),
        prior=prior,
        rates=shared_rates(sum_rows(words, new_leaves[:sampled], len(tree)), tree, settings.kind.flat),
        old_tree=old_tree,
        successors=successors,
    )
    pinned = np.full(len(pins.leaves), -1)
    pinned[anchors[anchors >= 0]] = new_leaves[anchors >= 0]
    return outline, pinned, {"leaves": len(leaves), "score": score, "limited": limited, "halved": halved}


def _leaves_before(
    survey: PassageSample,
    old_tree: Tree | None,
    settings: Settings,
    anchors: Array,
    pins: Pins,
    random: np.random.Generator,
) -> tuple[Grouping, Array, Array, Array]:
    """With each column's feature, and each bag's passages and old leaf."""
    sampled, others = len(survey.sample), survey.other_passages
    bags, features = survey.bags()
    members, old_leaves = (
        np.append(np.ones(sampled, np.int64), others.values),
        np.append(survey.leaves, others.keys),
    )
    size = bags.indptr[sampled] / sampled
    groups = random.integers(settings.topics or 1, size=sampled) if old_tree is None else old_leaves.copy()
    pinned, movable = np.flatnonzero(anchors >= 0), int((anchors[:sampled] < 0).sum())
    # A guide's anchors open a leaf of their own.
    founding = pinned[pins.leaves[anchors[pinned]] < 0]
    groups[founding] = groups.max() + 1 + anchors[founding]
    leaf_price = PRICE_PER_FEATURE * size
    grouping = Grouping(
        bags, members, movable, groups, Prior.guess(bags, size, -leaf_price), random, pinned.tolist()
    )
    return grouping, features, members, old_leaves


def _given_size(settings: Settings) -> int | None:
    """The number of leaves, if the settings leave no choice."""
    if settings.kind.fixed_size:
        return settings.themes or settings.topics
    return settings.themes if settings.depth == 2 else None


def _find_leaves(
    grouping: Grouping, words: sparse.csr_matrix, settings: Settings, most: int, effort: Effort
) -> None:
    sampled = words.shape[0]
    if not (effort.starts_from_groups and _given_size(settings)):
        search(grouping, effort, most, of_passages=True)
        blends = find_blends(
            sum_rows(words, grouping.groups[:sampled], grouping.count), -grouping.prior.new_group_log_prior
        )
        grouping.disband(blends)
    else:
        grouping.take_up(base=True)
