"""Moves a shard's tokens into a proposed tree (docs/tree.md, "The tokens follow")."""

import numpy as np

from cython_ext.keys import group_keys
from noc_core.arrays import Array, pair_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.model.kinds import PhraseRule
from noc_core.model.parameters import Parameters
from noc_core.sampling.sampler import Assignments, shared_topic_links
from noc_core.tree import Tree
from noc_core.tree_search.placement import Placed
from noc_core.tree_search.proposal import TreeProposal


def follow_proposal(
    proposal: TreeProposal,
    placed: Placed,
    documents: EncodedDocuments,  # cut into passages
    before: Assignments | None,
    parameters: Parameters,  # that `before` goes by
    random: np.random.Generator,
) -> Assignments:
    kind, owners = parameters.kind, documents.document_of_token()
    leaves = placed.leaves[owners]
    if before is None:
        topics, links = np.full(len(leaves), -1, np.int32), likely_links(documents, random)
        loose = np.arange(len(leaves))
    else:
        topics, links = proposal.successors[before.topics].astype(np.int32), before.links
        # Where the passage's leaf already has some of its tokens, the sampler knows best what belongs there.
        settled = np.bincount(owners, topics == leaves) > 0
        loose = np.flatnonzero((topics < 0) | ~settled[owners] | ~_steady(proposal, parameters.tree)[leaves])
        if proposal.keeps_branches:
            loose = loose[~_lie_above(proposal.tree, topics[loose], leaves[loose])]
    topics[loose] = _deal(proposal, placed, loose, leaves[loose], documents.words[loose], random)
    if not kind.untied:  # a phrase follows one of its words
        firsts = np.flatnonzero(links == 0)
        lengths = np.diff(firsts, append=len(topics))
        topics = np.repeat(topics[firsts + random.integers(lengths)], lengths)
    if kind.phrases is PhraseRule.ALWAYS:
        links = (documents.places() > 0).view(np.uint8)
    elif not kind.switched:
        links = shared_topic_links(documents, topics)
    return Assignments(
        topics, links, placed.leaves.astype(np.int32), placed.by_vectors, before.ties if before else None
    )


def likely_links(documents: EncodedDocuments, random: np.random.Generator) -> Array:
    """Links a pair of words as far as it recurs beyond chance, which spares many sweeps."""
    later, links = documents.later_tokens(), np.zeros(len(documents.words), np.uint8)
    first, second = documents.words[later - 1], documents.words[later]
    pairs = group_keys(pair_keys(first, second))[1]
    expected = np.bincount(first)[first] * np.bincount(second)[second] / max(len(later), 1)
    links[later] = random.random(len(later)) * (np.bincount(pairs)[pairs] - 1) > expected
    return links


def _steady(proposal: TreeProposal, old_tree: Tree) -> Array:
    """Says for each topic whether it goes on from an old one, under the same parent."""
    successors, steady = proposal.successors, np.zeros(len(proposal.tree), bool)
    same_parent = successors[old_tree.parents] == proposal.tree.parents[successors]
    steady[successors[(successors >= 0) & same_parent]] = True
    return steady


def _lie_above(tree: Tree, topics: Array, leaves: Array) -> Array:
    return (
        (topics >= 0)
        & (topics != leaves)
        & np.any([tree.ancestors_at(level)[leaves] == topics for level in range(tree.levels().max())], axis=0)
    )


def _deal(
    proposal: TreeProposal,
    placed: Placed,
    tokens: Array,
    leaves: Array,
    words: Array,
    random: np.random.Generator,
) -> Array:
    """Each token goes to its leaf, or to an ancestor as far as that one's children share its word."""
    tree, rates = proposal.tree, proposal.shared_rates
    topics = leaves.copy()
    shared = np.flatnonzero(placed.may_rise[tokens] | np.isin(words, rates.keys >> 32))
    leaves, words = leaves[shared], words[shared]
    heights = random.random(len(shared)) * placed.rates[tokens[shared]]
    for level in range(tree.levels().max() - 1, -1, -1):
        above = tree.ancestors_at(level)[leaves]
        rising = heights < rates.at(pair_keys(words, above))
        topics[shared[rising]] = above[rising]
    return topics
