"""Hangs leaves from branches, by the words that mark them (docs/tree.md, "Branches")."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.matrices import count_pairs, product
from noc_core.portable_math import kl_div
from noc_core.tree import Tree
from noc_core.tree_search.grouping import Grouping, Prior
from noc_core.tree_search.search import FROM_NOTHING, ONWARD, STEADY, resize, search
from noc_core.tree_search.themes import move_to_related

MARKED = 3.0  # nats; chance gets that far about once in a hundred
MANY_TOPICS = 20  # among fewer, a family cannot stand out as far, and chance marks seldom meet
LEAST_SHARED = 0.1  # of what marks a topic, for it to have relatives; less is a word with two senses
NEW_BRANCH_LOG_PRIOR = 1.5  # the log weight of one more group
MOST_CHILDREN = 40  # that a reader can take in
FIRST_CONCENTRATION = 3  # in mean bag sizes; the search then fits it


def grow_branches(
    counts: sparse.csr_matrix,
    depth: int,
    themes: int | None,
    homes: Array | None,
    random: np.random.Generator,
    sparing: bool = False,
    ties: Array | None = None,
) -> tuple[Tree, Array]:
    """Gives the tree over leaves with those [leaf, feature] counts, and each leaf's topic in it.

    `homes` groups the leaves as the last tree's first level did, and `ties` holds each there by so much.
    A `sparing` tree has one level of branches, and more only where a topic has too many children.
    """
    leaves = 1 + np.arange(counts.shape[0])
    parents = np.append([-1], np.zeros(len(leaves), np.int64))
    tree, numbers = Tree(parents), np.arange(len(parents))
    waiting = [0]
    while waiting:
        topic = waiting.pop()
        levels, subtrees = tree.levels(), tree.subtrees()
        children = np.flatnonzero(parents == topic)
        is_wanted = not sparing or len(parents) == len(leaves) + 1 or len(children) > MOST_CHILDREN
        if is_wanted and levels[subtrees[[numbers[topic]]].indices].max() + 1 < depth:
            below = subtrees[numbers[children]][:, numbers[leaves]]
            wanted = None if topic else themes
            groups = _group(sparse.csr_matrix(product(below, counts)), wanted, homes, ties, random)
            if wanted and ties is None:
                groups = move_to_related(counts, groups, _related(counts))
            homes, ties, before = None, None, len(parents)
            for group in np.flatnonzero(np.bincount(groups) > 1) if wanted or groups.any() else []:
                parents[children[groups == group]] = len(parents)
                parents = np.append(parents, [topic])
            tree, numbers = Tree.arrange(parents, np.ones(len(parents), bool))
            if len(parents) > before and not wanted:  # the new branches may have kin of their own
                waiting.append(topic)
                continue
        waiting += [child for child in np.flatnonzero(parents == topic).tolist() if child > len(leaves)]
    return tree, numbers[leaves]


def _group(
    counts: sparse.csr_matrix,
    wanted: int | None,
    homes: Array | None,
    ties: Array | None,
    random: np.random.Generator,
) -> Array:
    """[row]: its group, which may have no other."""
    rows, features, surplus = _marks(counts)
    others = np.bincount(features)[features] - 1
    shared, whole = (np.bincount(rows, part, counts.shape[0]) for part in (surplus * (others > 0), surplus))
    has_kin = (shared > LEAST_SHARED * whole) | bool(wanted)
    if homes is not None and ties is not None:  # only a gain takes a row out of its group
        has_kin |= (ties > 0.5) & (homes >= 0) & (np.bincount(homes + 1)[homes + 1] > 1)
    related = np.flatnonzero(has_kin)
    groups = np.arange(counts.shape[0]) + len(related)
    if len(related):
        # A feature that marks only one row says nothing of which belong together.
        kept, columns = np.unique(features[others > 0], return_inverse=True)
        bags = count_pairs(rows[others > 0], columns, (counts.shape[0], max(len(kept), 1)))
        # Not fitted: among a few rows, that would explain away all that they share.
        base = (bags.getnnz(axis=0).clip(1) - 0.5) / max(len(rows), 1)
        bags, homes = bags[related], None if homes is None else homes[related]
        prior = Prior(
            base,
            FIRST_CONCENTRATION * max(bags.nnz / len(related), 1),
            new_group_log_prior=NEW_BRANCH_LOG_PRIOR,
        )
        start = np.zeros(len(related), np.int64) if homes is None else homes
        grouping = Grouping(bags, np.ones(len(related)), len(related), start, prior, random)
        if homes is None or not wanted:
            effort = (
                FROM_NOTHING
                if homes is None
                else ONWARD
                if ties is None
                else replace(ONWARD, loyalty=STEADY.loyalty)
            )
            search(grouping, effort, len(related), False, None if ties is None else ties[related])
        else:
            grouping.take_up(base=False)
        if wanted:
            resize(grouping, wanted)
        groups[related] = grouping.groups
    return np.unique(groups, return_inverse=True)[1]


def _related(counts: sparse.csr_matrix) -> Array:
    """[row, row]: whether the second has at least half as much of the first's marks as any other row has."""
    rows, features, surplus = _marks(counts)
    marks = sparse.csr_matrix((surplus, (rows, features)), counts.shape)
    shared = product(marks, marks.sign().T).toarray()
    np.fill_diagonal(shared, 0)
    return shared > shared.max(axis=1, keepdims=True) / 2


def _marks(counts: sparse.csr_matrix) -> tuple[Array, Array, Array]:
    """The rows and features where one is clearly commoner than in the mean row, and by how many passages."""
    sizes = np.asarray(counts.sum(axis=1), float).ravel()
    # Each row has one vote, or a large one would hide what it shares with its siblings.
    rates = product(1 / sizes.clip(1), counts) / len(sizes)
    expected, least = rates[counts.indices], MARKED * min(len(sizes) / MANY_TOPICS, 1)
    expected *= np.repeat(sizes, np.diff(counts.indptr))
    # In parts, or the deviances' temporary arrays would set a small run's peak memory.
    parts = np.array_split(np.flatnonzero(counts.data > expected), 16)
    marked = np.concatenate([part[kl_div(counts.data[part], expected[part]) > least] for part in parts])
    return (
        np.searchsorted(counts.indptr, marked, "right") - 1,
        counts.indices[marked],
        counts.data[marked] - expected[marked],
    )
