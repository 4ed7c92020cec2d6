"""Moves a shard's tokens into a new outline (docs/tree.md, "The tokens follow")."""

import numpy as np
from scipy import sparse

from cython_ext.keys import group_keys
from noc_core.arrays import Array, find_sorted, pair_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.passages import Passages
from noc_core.matrices import matrix_of, sum_rows, with_columns
from noc_core.model.kinds import ModelKind, PhraseRule
from noc_core.sampling.sampler import Assignments, shared_topic_links
from noc_core.tree_search.grouping import Grouping
from noc_core.tree_search.proposal import TreeProposal


def follow_proposal(
    outline: TreeProposal,
    shard: int,
    documents: EncodedDocuments,  # cut into passages
    before: Assignments | None,
    kind: ModelKind,
    random: np.random.Generator,
) -> Assignments:
    passages = Passages.of(documents)
    owners = passages.owners()
    leaves = _leaves(outline, shard, passages, before, random)[owners]
    if before is None:
        topics, links = np.full(len(leaves), -1, np.int32), _likely_links(documents, random)
        loose = np.arange(len(leaves))
    else:
        topics, links = outline.successors[before.topics].astype(np.int32), before.links
        # Where the passage's leaf already has some of its tokens, the sampler knows best what belongs there.
        settled = np.bincount(owners, topics == leaves) > 0
        loose = np.flatnonzero((topics < 0) | ~settled[owners] | ~_steady(outline)[leaves])
    topics[loose] = _deal(outline, leaves[loose], documents.words[loose], random)
    if not kind.untied:  # a phrase follows one of its words
        firsts = np.flatnonzero(links == 0)
        lengths = np.diff(firsts, append=len(topics))
        topics = np.repeat(topics[firsts + random.integers(lengths)], lengths)
    if kind.phrases is PhraseRule.ALWAYS:
        return Assignments(topics, (documents.places() > 0).view(np.uint8))
    return Assignments(topics, links if kind.switched else shared_topic_links(documents, topics))


def _likely_links(documents: EncodedDocuments, random: np.random.Generator) -> Array:
    """[token]: links a pair of words as far as it recurs beyond chance, which spares many sweeps."""
    later, links = documents.later_tokens(), np.zeros(len(documents.words), np.uint8)
    first, second = documents.words[later - 1], documents.words[later]
    pairs = group_keys(pair_keys(first, second))[1]
    expected = np.bincount(first)[first] * np.bincount(second)[second] / max(len(later), 1)
    links[later] = random.random(len(later)) * (np.bincount(pairs)[pairs] - 1) > expected
    return links


def _leaves(
    outline: TreeProposal,
    shard: int,
    passages: Passages,
    before: Assignments | None,
    random: np.random.Generator,
) -> Array:
    """[passage]. One that was not in the sample chooses now, against the summed counts of all others."""
    found = find_sorted(outline.places.keys, pair_keys(shard, np.arange(len(passages))))
    leaves, others = outline.places.values[found], found < 0
    if not others.any():
        return leaves
    counted_in = np.full(len(passages), -1)
    if before is not None and outline.old_tree is not None:
        counted_in = np.append(outline.successors, -1)[passages.main_leaves(before.topics, outline.old_tree)]
    leaves[others] = _choose_leaves(outline, shard, passages.select(others), counted_in[others], random)
    return leaves


def _choose_leaves(
    outline: TreeProposal, shard: int, passages: Passages, counted_in: Array, random: np.random.Generator
) -> Array:
    own, width = passages.features(), len(outline.features)
    own = with_columns(own, find_sorted(outline.features, np.arange(own.shape[1])), width)
    topics, leaves = len(outline.tree), np.flatnonzero(outline.passages)
    rest = matrix_of(outline.counts, (topics, width))
    members = outline.passages
    if shard < outline.shards:
        rest -= sum_rows(own, counted_in, topics)
        members = members - np.bincount(counted_in + 1, minlength=topics + 1)[1:]
    grouping = Grouping(
        sparse.vstack([own, rest[leaves]], "csr"),
        np.append(np.ones(len(passages)), members[leaves].clip(1)),
        len(passages),
        np.append(counted_in, leaves),
        outline.prior,
        random,
    )
    grouping.reassign(fixed_number=True)
    return leaves[grouping.groups[: len(passages)]]


def _steady(outline: TreeProposal) -> Array:
    """[topic]: whether it goes on from an old one, under the same parent."""
    assert outline.old_tree is not None
    successors, steady = outline.successors, np.zeros(len(outline.tree), bool)
    steady[
        successors[
            (successors >= 0) & (successors[outline.old_tree.parents] == outline.tree.parents[successors])
        ]
    ] = True
    return steady


def _deal(outline: TreeProposal, leaves: Array, words: Array, random: np.random.Generator) -> Array:
    """Each token goes to its leaf, or to an ancestor as far as that one's children share its word."""
    tree, topics = outline.tree, leaves.copy()
    shared = np.flatnonzero(np.isin(words, outline.rates.keys >> 32))
    leaves, words = leaves[shared], words[shared]
    heights = random.random(len(shared)) * outline.rates.at(pair_keys(words, leaves))
    for level in range(tree.levels().max() - 1, -1, -1):
        above = tree.ancestors_at(level)[leaves]
        rising = heights < outline.rates.at(pair_keys(words, above))
        topics[shared[rising]] = above[rising]
    return topics
