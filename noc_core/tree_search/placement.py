"""Gives each of a shard's passages its leaf in a proposed tree (docs/tree.md, "Dividing the search")."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cython_ext.mixture import Mixture
from cython_ext.score import Scorer
from noc_core.arrays import Array, pair_keys, ranges, starts_of
from noc_core.corpus.passages import Passages
from noc_core.matrices import count_by_row, largest_columns, product, with_columns
from noc_core.meaning.centroids import SHARPNESS
from noc_core.meaning.vectors import paired_cosines
from noc_core.portable_math import log
from noc_core.sampling.sampler import Assignments
from noc_core.storage.schema import stored_as
from noc_core.tree import Tree
from noc_core.tree_search.proposal import TreeProposal
from noc_core.tree_search.subtree import Subtree

# Of the rarest feature's base, for one that a region lacks: half a table in place of 1.5.
UNSEEN_SHARE = 1 / 3


@stored_as("placement")
@dataclass(frozen=True)
class Placement:
    """Where a shard's passages will be offered leaves. A second choice lets one leave a wrong branch."""

    first: Array  # [passage]: a subtree
    second: Array  # [passage]: another, or -1

    @classmethod
    def in_one(cls, passages: int) -> "Placement":
        return cls(np.zeros(passages, np.int32), np.full(passages, -1, np.int32))

    @classmethod
    def of_tokens(
        cls, passages: Passages, assignments: Assignments, tree: Tree, subtrees: Array, moves: bool
    ) -> tuple["Placement", Array]:
        """Also gives each passage's leaf, or -1. If it `moves`, that is the one with most of its tokens."""
        topics, leaves = assignments.topics, assignments.drawn_leaves if moves else assignments.leaves
        if leaves is None:
            leaves = passages.main_leaves(topics, tree)
        counts = count_by_row(topics, starts_of(passages.lengths), len(tree))
        first = subtrees[np.where(leaves < 0, largest_columns(counts), leaves)]
        is_other = subtrees[counts.indices] != np.repeat(first, np.diff(counts.indptr))
        counts.data *= is_other & (tree.child_counts() == 0)[counts.indices]
        counts.eliminate_zeros()
        second = np.append(subtrees, [-1])[largest_columns(counts)]
        return cls(first.astype(np.int32), second.astype(np.int32)), leaves


@dataclass(frozen=True)
class Placed:
    leaves: Array  # [passage]: its topic
    following: Placement  # among the subtrees of the next round
    # [token], as is the next. Both are filled in only after the last round.
    may_rise: Array  # whether a topic above some leaf may hold its word
    rates: Array  # of such a word in the token's leaf
    by_vectors: bool


def place(
    passages: Passages,
    shard: int,
    placement: Placement,
    proposal: TreeProposal,
    fetch: Callable[[str], Subtree],
    next_subtrees: Array | None = None,
) -> Placed:
    """Holds one subtree at a time. With `next_subtrees`, each passage gets a second choice among them."""
    count, rising = len(passages), _RisingWords(passages)
    families = np.zeros(len(proposal.tree), np.int64) if next_subtrees is None else next_subtrees
    # [passage, candidate]: the two best of its first subtree, and then those of its second.
    topics, fits = np.full((count, 4), -1), np.full((count, 4), -np.inf)
    for number, name in enumerate(proposal.subtrees):
        if not name:
            continue
        subtree = fetch(name)
        leaf_topics = np.append(proposal.topics_of(number, len(subtree.members)), [-1])
        rows = np.flatnonzero((placement.first == number) | (placement.second == number))
        counted = subtree.places.at(pair_keys(shard, rows), missing=-1)
        is_settled = (leaf_topics[counted] >= 0) & (placement.second[rows] < 0) & (next_subtrees is None)
        topics[rows[is_settled], 0], fits[rows[is_settled], 0] = leaf_topics[counted[is_settled]], 0
        sides, chosen = (placement.second[rows] == number).astype(int), counted.copy()
        if len(loose := rows[~is_settled]):
            columns = 2 * sides[~is_settled, None] + np.arange(2)
            leaves, fits[loose[:, None], columns] = _best_leaves(
                passages.select(loose), subtree, counted[~is_settled], families[leaf_topics[:-1]]
            )
            topics[loose[:, None], columns], chosen[~is_settled] = leaf_topics[leaves], leaves[:, 0]
        if next_subtrees is None:
            rising.add(subtree, leaf_topics >= 0, rows, sides, chosen)

    fits[topics < 0] = -np.inf
    # A region too small for the sample to meet has no leaves, and its few passages join the largest leaf.
    topics[(topics < 0).all(axis=1), 0] = proposal.passages.argmax()
    best = np.take_along_axis(topics, fits.argmax(axis=1)[:, None], 1)
    may_rise, rates = rising.of_tokens(in_first=fits.argmax(axis=1) < 2)
    fits[families[topics] == families[best]] = -np.inf
    rival = np.take_along_axis(topics, fits.argmax(axis=1)[:, None], 1)[:, 0]
    second = np.where(fits.max(axis=1) > -np.inf, families[rival], -1)
    following = Placement(families[best[:, 0]].astype(np.int32), second.astype(np.int32))
    return Placed(best[:, 0], following, may_rise, rates, passages.vectors is not None)


class _RisingWords:
    """Gathers what each subtree tells of the words that a topic above a leaf may hold."""

    def __init__(self, passages: Passages) -> None:
        self._passages, self._starts = passages, starts_of(passages.lengths)
        self._may_rise = np.zeros(passages.words.max(initial=0) + 1, bool)
        self._rates = np.zeros((2, len(passages.words)))  # [(first subtree, second), token]

    def add(self, subtree: Subtree, is_kept: Array, rows: Array, sides: Array, leaves: Array) -> None:
        """`is_kept` has an entry for each leaf, and the others for each passage that was offered one."""
        words = subtree.tokens.columns[is_kept[subtree.tokens.rows()]]
        self._may_rise[words[words < len(self._may_rise)]] = True
        lengths = self._passages.lengths[rows]
        tokens = ranges(self._starts[rows], lengths)
        side_of, leaf_of = np.repeat([sides, leaves.clip(0)], lengths, axis=1)
        uses = subtree.tokens.at(leaf_of, self._passages.words[tokens])
        self._rates[side_of, tokens] = uses / subtree.sizes[leaf_of].clip(1)

    def of_tokens(self, in_first: Array) -> tuple[Array, Array]:
        """Gives whether each may rise, and its rate in the subtree that its passage chose."""
        rates = np.where(np.repeat(in_first, self._passages.lengths), self._rates[0], self._rates[1])
        return self._may_rise[self._passages.words], rates


def _best_leaves(
    passages: Passages, subtree: Subtree, counted: Array, families: Array
) -> tuple[Array, Array]:
    """Gives each passage's best leaf and the best of another family, with log probabilities as their fits.

    A passage is left out of the counts of the leaf that it is `counted` in.
    """
    bags, prior, leaves = passages.features(), subtree.prior, len(subtree.members)
    columns = np.full(max(bags.shape[1], subtree.features[-1] + 1), -1)
    columns[subtree.features] = np.arange(len(subtree.features))
    unseen = np.unique(bags.indices[columns[bags.indices] < 0])
    columns[unseen] = len(prior.base) + np.arange(len(unseen))
    base = np.append(prior.base, np.full(len(unseen), UNSEEN_SHARE * prior.base.min()))
    bags, sums = with_columns(bags, columns, len(base)), subtree.counts.matrix(len(base))
    if subtree.landmarks and passages.vectors is not None:
        near = subtree.landmarks.features(passages.vectors)
        bags += with_columns(near, len(subtree.features) + np.arange(near.shape[1]), len(base))
    members = np.append(np.ones(len(passages)), subtree.members).astype(np.int32)
    scorer = Scorer(
        sparse.vstack([bags, sums], "csr"), members, base, prior.concentration, prior.new_group_log_prior
    )
    mixture = Mixture(
        scorer, np.append(np.full(len(passages), -1), np.arange(leaves)), sums.getnnz(axis=0), leaves
    )
    best, fits = mixture.rank(counted.astype(np.int32), families.astype(np.int32))
    # A fit is relative to the region's own base and sample, so it needs both to be compared with another's.
    fits += (product(bags, log(base)) - log(subtree.share))[:, None]
    if subtree.directions is not None and passages.vectors is not None:
        # Any region has landmarks that are the nearest, however far off they are.
        for rank in range(best.shape[1]):
            fits[:, rank] += SHARPNESS * paired_cosines(passages.vectors, subtree.directions[best[:, rank]])
    return best, fits
