"""Searches one region, and says how its new topics join the tree."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, split_keys, sum_by
from noc_core.matrices import CompactCounts, count_pairs, largest_columns, sum_rows, with_columns
from noc_core.meaning.vectors import as_vectors, sum_vectors
from noc_core.model.settings import Settings
from noc_core.storage.schema import stored_as
from noc_core.threads import ONE_THREAD, Threads
from noc_core.tree import Tree
from noc_core.tree_search.anchors import Pins, anchor
from noc_core.tree_search.branches import MOST_CHILDREN, grow_branches
from noc_core.tree_search.copies import find_originals
from noc_core.tree_search.grouping import Grouping, Prior
from noc_core.tree_search.hosts import choose_hosts, newborn
from noc_core.tree_search.landmarks import Landmarks, leaf_neighbours
from noc_core.tree_search.leaves import find_leaves, first_grouping
from noc_core.tree_search.passage_sample import PassageSample, load_of
from noc_core.tree_search.regions import Division
from noc_core.tree_search.search import Effort, resize
from noc_core.tree_search.shared_words import shared_rates
from noc_core.tree_search.topic_matching import find_homes, find_successors

UNDIVIDED_SHARE = 0.9  # of a region's passages in one leaf, at which searching it again does not pay


@stored_as("subtree")
@dataclass(frozen=True)
class Subtree:
    """What the shards need to place their passages in a region's leaves. The driver never holds one."""

    places: Tally  # (shard, passage) -> leaf, for the sample
    share: float  # of the region's passages, that the sample had
    members: Array  # [leaf]: its passages in the sample
    features: Array  # [column]; those of the landmarks follow
    counts: CompactCounts  # [leaf, column]: passages
    prior: Prior
    tokens: CompactCounts  # [leaf, word], for the words that the topics above may hold
    sizes: Array  # [leaf]: all its tokens in the sample
    landmarks: Landmarks | None = None
    directions: Array | None = None  # [leaf]: of its passages' vectors


@dataclass(frozen=True)
class Graft:
    """What the driver learns of a search. Its new topics are numbered on from the old tree's."""

    parents: Array  # [new topic]: an old topic or a new one
    leaves: Array  # [leaf]: its topic
    passages: Array  # [leaf], as is the next; both count those outside the sample too
    loads: Array
    is_open: bool  # whether its leaves are worth a search of their own
    is_newborn: Array  # [leaf]: whether another region may have found its twin
    shared_rates: Tally  # (word, topic) -> the rate that its children share
    pinned: Array  # [pin]: its leaf's topic, or -1
    successors: Array  # [old topic]: the new topic that goes on from it, or -1
    score: float  # for a passage
    limited: bool  # by --max-topics
    halved: bool  # since the corpus bears fewer leaves than --themes


@dataclass(frozen=True)
class RegionSearch:
    """All that the searches of one round have in common."""

    division: Division
    settings: Settings
    effort: Effort
    pins: Pins
    shared_words: Array  # that the topics of earlier rounds hold

    def run(
        self, region: int, sample: PassageSample, random: np.random.Generator, threads: Threads = ONE_THREAD
    ) -> tuple[Subtree, Graft]:
        division, settings, is_whole = self.division, self.settings, self.division.is_whole
        sample, anchors = anchor(sample, self.pins)
        bags, features = sample.bags()
        words, vectors, landmarks = sample.passages.word_counts(), sample.passages.vectors, None
        terms = words
        if vectors is not None:
            landmarks = Landmarks.fit(vectors, random)
            near = landmarks.features(vectors)
            bags, terms = sparse.hstack([bags, near], "csr"), sparse.hstack([words, near], "csr")
        searched, anchored, searched_bags, places = sample, anchors, bags, np.arange(len(sample))
        if not is_whole:  # in a small corpus, even a few copies of a text are a fair share of it
            rows, places = np.unique(find_originals(words, anchors >= 0), return_inverse=True)
            searched, anchored = sample.select(rows), anchors[rows]
            searched_bags, terms = bags[rows], terms[rows]
        first_groups = self._first_groups(searched, anchored, random)
        grouping = first_grouping(searched_bags, first_groups, anchored, random, threads)
        budget, given = int(division.budgets[region]), settings.given_leaves
        halved = self._find_leaves(grouping, terms, budget, searched.ties)
        parents, leaves, limited = self._arrange(grouping, searched, budget, random)

        groups = grouping.groups[places]
        counts = sum_rows(bags, groups, len(leaves))
        members, leaf_words = np.bincount(groups, minlength=len(leaves)), sum_rows(words, groups, len(leaves))
        rates = self._shared_rates(leaf_words, parents, leaves)
        numbers = np.arange(words.shape[1])
        numbers[~np.isin(numbers, np.append(self.shared_words, split_keys(rates.keys)[0]))] = -1
        subtree = Subtree(
            places=Tally.of(sample.places, groups),
            share=sample.share,
            members=members,
            features=features,
            # A whole corpus in one sample leaves no passage to be placed by the counts.
            counts=CompactCounts.of(counts[:0] if is_whole and sample.share == 1 else counts),
            prior=grouping.prior,
            tokens=CompactCounts.of(with_columns(leaf_words, numbers, len(numbers))),
            sizes=sum_by(groups, sample.passages.lengths, len(leaves)),
            landmarks=landmarks,
            directions=None if vectors is None else as_vectors(sum_vectors(vectors, groups, len(leaves))),
        )
        pinned = np.full(len(self.pins.leaves), -1)
        pinned[anchors[anchors >= 0]] = leaves[groups[anchors >= 0]]
        pays = len(leaves) > 1 if is_whole else members.max() < UNDIVIDED_SHARE * len(sample)
        # A leaf that an earlier search found has had all its passages, unless it has grown much since.
        seen_enough = 0.5 if self.effort.starts_from_groups else 1
        may_have_twins = self.effort.starts_from_groups and self.effort.divides and len(division) > 1
        return subtree, Graft(
            parents=parents,
            leaves=leaves,
            passages=members / sample.share,
            loads=load_of(subtree.sizes, members) / sample.share,
            is_open=bool(
                sample.share < seen_enough and pays and self.effort.divides and not (given or limited)
            ),
            is_newborn=newborn(groups, sample.leaves, len(division.tree)) if may_have_twins else members < 0,
            shared_rates=rates,
            pinned=pinned,
            successors=self._successors(sample.leaves, parents, leaves[groups]),
            score=grouping.score() / len(searched),
            limited=limited,
            halved=halved,
        )

    def _find_leaves(self, grouping: Grouping, terms: sparse.csr_matrix, budget: int, ties: Array) -> bool:
        """Tells whether the corpus bears fewer leaves than --themes."""
        settings, given, is_whole = self.settings, self.settings.given_leaves, self.division.is_whole
        if given and self.effort.starts_from_groups:
            grouping.take_up(base=True)
        else:
            find_leaves(grouping, terms, budget, self.effort, ties)
        halved = is_whole and grouping.count < (settings.themes or 0)
        # Beyond what the corpus bears, the cheapest split would be a single passage.
        grouping.halve_largest((given or settings.themes or 1) if is_whole else 1)
        if given:
            resize(grouping, given)
        return halved

    def _first_groups(self, sample: PassageSample, anchors: Array, random: np.random.Generator) -> Array:
        """A pin's anchors start a group of their own, unless the search goes on from their leaf."""
        pinned = np.append(self.pins.leaves, [-1])[anchors]
        if self.effort.starts_from_groups:
            groups, founders = sample.leaves.copy(), (anchors >= 0) & (pinned < 0)
            if self.effort.loyalty:  # or a new theme would stay in the old leaves that it was strewn over
                groups[~sample.ties & (anchors < 0)] = groups.max() + 1
        else:
            starts = (self.settings.topics or 1) if self.division.is_whole else 1
            groups, founders = random.integers(starts, size=len(sample)), anchors >= 0
            # The other passages of a pinned leaf start with its anchors.
            pin_of = np.full(len(self.division.tree) + 1, -1)
            pin_of[pinned[pinned >= 0]] = anchors[pinned >= 0]
            anchors = np.where(founders, anchors, pin_of[sample.leaves])
            founders = anchors >= 0
        groups[founders] = groups.max() + 1 + anchors[founders]
        return groups

    def _arrange(
        self, grouping: Grouping, sample: PassageSample, budget: int, random: np.random.Generator
    ) -> tuple[Array, Array, bool]:
        """Merges leaves until the topics fit the budget. Gives three fields of `Graft`."""
        most, limited = budget, False
        least = (self.settings.themes or 1) if self.division.is_whole else 1
        while True:
            if grouping.count > most:
                resize(grouping, most)
                limited = True
            counts = sum_rows(
                grouping.bags, grouping.groups, max(grouping.count, self.settings.given_leaves or 0)
            )
            hang = self._hang_from_root if self.division.is_whole else self._hang_from_hosts
            marks = counts
            if (vectors := sample.passages.vectors) is not None:
                marks = sparse.hstack(
                    [counts, leaf_neighbours(vectors, grouping.groups, counts.shape[0])], "csr"
                )
            parents, leaves = hang(marks, grouping.groups, sample, random)
            # An old leaf still counts if it keeps several children.
            was_leaf = self.division.tree.child_counts() == 0
            children = np.bincount(parents, minlength=len(was_leaf))[: len(was_leaf)]
            excess = len(parents) + np.count_nonzero((was_leaf & (children > 1))[1:]) - budget
            if excess <= 0 or most == least:
                return parents, leaves, limited
            most = max(grouping.count - int(excess), least)

    def _hang_from_root(
        self, counts: sparse.csr_matrix, groups: Array, sample: PassageSample, random: np.random.Generator
    ) -> tuple[Array, Array]:
        settings, old_tree = self.settings, self.division.tree
        homes = find_homes(groups, sample.leaves, old_tree) if self.effort.starts_from_groups else None
        ties = np.bincount(groups, sample.ties) / np.bincount(groups) if self.effort.loyalty else None
        tree, leaves = grow_branches(
            counts, settings.most_levels, settings.themes, homes, random, settings.depth is None, ties
        )
        return _numbered_on(tree, leaves, 0, len(old_tree))

    def _hang_from_hosts(
        self, counts: sparse.csr_matrix, groups: Array, sample: PassageSample, random: np.random.Generator
    ) -> tuple[Array, Array]:
        """A crowd of siblings is grouped again."""
        tree, chosen = self.division.tree, choose_hosts(groups, sample.leaves, self.division, self.settings)
        staying = np.setdiff1d(np.arange(1, len(tree)), sample.leaves)
        others, levels = np.bincount(tree.parents[staying], minlength=len(tree)), tree.levels()
        parents, leaves = np.zeros(0, np.int64), np.zeros(len(chosen), np.int64)
        for host in np.unique(chosen).tolist():
            own = np.flatnonzero(chosen == host)
            depth = self.settings.most_levels - levels[host] if len(own) + others[host] > MOST_CHILDREN else 2
            grown = grow_branches(counts[own], depth, None, None, random, sparing=True)
            more, leaves[own] = _numbered_on(*grown, host, len(tree) + len(parents))
            parents = np.append(parents, more)
        return parents, leaves

    def _shared_rates(self, words: sparse.csr_matrix, parents: Array, leaves: Array) -> Tally:
        """Covers the topics whose children are all new. The others keep the words that they have."""
        tree = self.division.tree
        if self.settings.kind.flat:
            return Tally.of(np.zeros(0, np.int64), np.zeros(0))
        has_old_children = (tree.child_counts() > 0) & (not self.division.is_whole)
        inner = np.setdiff1d(parents, np.flatnonzero(has_old_children))
        return shared_rates(words, np.append(tree.parents, parents), leaves, inner)

    def _successors(self, old_leaves: Array, parents: Array, new_leaves: Array) -> Array:
        old = len(self.division.tree)
        if self.division.is_whole:
            tree = Tree(np.append([-1], (parents - old + 1).clip(0)))
            found = find_successors(self.division.tree, tree, old_leaves, new_leaves - old + 1)
            return np.where(found > 0, found + old - 1, -1)
        known = old_leaves >= 0
        common = count_pairs(old_leaves[known], new_leaves[known], (old, old + len(parents)))
        is_most = 2 * common.max(axis=1).toarray().ravel() > np.bincount(old_leaves[known], minlength=old)
        return np.where(is_most, largest_columns(common), -1)


def _numbered_on(tree: Tree, leaves: Array, host: int, first: int) -> tuple[Array, Array]:
    """Gives the `parents` and `leaves` of a tree whose root is the host, and whose next topic is `first`."""
    numbers = np.append([host], first + np.arange(len(tree) - 1))
    return numbers[tree.parents[1:]], numbers[leaves]
