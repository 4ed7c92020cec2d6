"""MergeTopic: decides which topics become one (docs/models.md, "MergeTopic")."""

from dataclasses import replace

import numpy as np

from cython_ext.urns import pool_relatives
from noc_core.arrays import Array, Tally, pair_keys, ranges, split_keys, sum_by
from noc_core.models.evidence import DocumentEvidence, WordEvidence, label_priors
from noc_core.models.parameters import Parameters
from noc_core.models.tree import Tree
from noc_core.models.updates import log_rising

SMALLEST_TOPIC = 50  # tokens
SMALLEST_SHARE = 0.02  # of all tokens, which is less in a tiny corpus
SECOND_CHOICE = 0.5  # of a topic's best gain
NEARLY_ALL = 0.8  # of a branch's documents


def topic_sizes(words: WordEvidence, topics: int) -> Array:
    return sum_by(split_keys(words.tokens.keys)[1], words.tokens.values, topics)


def plan_merges(
    parameters: Parameters, documents: DocumentEvidence, words: WordEvidence
) -> tuple[Parameters, Array] | None:
    """The parameters after merging and each topic's new number, or None if nothing should merge."""
    tree = parameters.tree
    sizes = topic_sizes(words, len(tree))
    targets = np.arange(len(tree))
    small = tree.subtree_sums(sizes) < min(SMALLEST_TOPIC, SMALLEST_SHARE * sizes.sum())
    small[0] = small[sizes.argmax()] = False
    pairs, gains = merge_gains(parameters, documents, words)
    homes = _closest_large(pairs, gains, small, sizes) if parameters.kind.flat else tree.parents
    for topic in np.flatnonzero(small):
        targets[topic] = targets[homes[topic]]

    has_children = np.bincount(tree.parents[1:][~small[1:]], minlength=len(tree)) > 0
    first, second = split_keys(pairs)
    gains[(tree.parents[second] == first) & has_children[second]] = 0  # only a leaf may join its parent
    # A gain holds only while both topics are as they were, so each takes part in one merge.
    taken = small.copy()
    for first, second in zip(*split_keys(_worth_merging(pairs, gains, small)), strict=True):
        if not (taken[first] or taken[second]):
            targets[targets == second] = first
            taken[[first, second]] = True

    kept = targets == np.arange(len(tree))
    if kept[sizes > 0].all():
        return None
    merged, new_numbers = Tree.arrange(np.append(-1, targets[tree.parents[1:]]), kept)
    new_numbers = new_numbers[targets]
    siblings = tree.parents == tree.parents[targets]
    weights = sum_by(new_numbers[siblings], parameters.weights[siblings], len(merged))
    return replace(parameters, tree=merged, weights=merged.shares_among_siblings(weights)), new_numbers


def _worth_merging(pairs: Array, gains: Array, small: Array) -> Array:
    """Best first. A topic whose best partner is taken takes no poor one, and waits for the next phase."""
    first, second = split_keys(pairs)
    gains = np.where(small[first] | small[second], 0, gains)
    best = np.zeros(len(small))
    for topics in (first, second):
        np.maximum.at(best, topics, gains)
    worth = (gains > 0) & (gains >= SECOND_CHOICE * np.maximum(best[first], best[second]))
    return pairs[worth][np.argsort(-gains[worth], kind="stable")]


def _closest_large(pairs: Array, gains: Array, small: Array, sizes: Array) -> Array:
    """[topic]: where a small one goes when its parent takes no tokens."""
    homes = np.full(len(sizes), sizes.argmax())
    first, second = split_keys(pairs[np.argsort(gains, kind="stable")])
    for pair in np.flatnonzero(small[first] != small[second]):  # the best comes last
        homes[first[pair]], homes[second[pair]] = second[pair], first[pair]
    return homes


def merge_gains(
    parameters: Parameters, documents: DocumentEvidence, words: WordEvidence
) -> tuple[Array, Array]:
    """Related topics that share a word, and the change in the log joint if they merged."""
    shared = _word_gains(parameters, words)
    gains = shared.values + _document_gains(shared.keys, parameters, documents)
    return shared.keys, np.where(_divides_nothing(shared.keys, parameters.tree, documents), np.inf, gains)


def _divides_nothing(pairs: Array, tree: Tree, documents: DocumentEvidence) -> Array:
    """Marks a branch and a child that nearly all of its documents use: they just share its words out."""
    stopping, passing = (
        sum_by(split_keys(histogram.keys)[0], histogram.values, len(tree))
        for histogram in (documents.stops, documents.passes)
    )
    first, second = split_keys(pairs)
    share = stopping[second] / np.maximum(stopping, passing)[first]
    return (first > 0) & (tree.parents[second] == first) & (share >= NEARLY_ALL)


def _word_gains(parameters: Parameters, words: WordEvidence) -> Tally:
    # Each restaurant is taken as a Dirichlet with the weight that it now gives to the base distribution.
    tree, hyper = parameters.tree, parameters.hyper
    backoffs = hyper.concentrations[0] + hyper.discounts[0] * words.topic_tables.at(np.arange(len(tree)))
    first, second = tree.relatives()
    priors = np.sqrt(backoffs[first] * backoffs[second])
    gains = pool_relatives(words.tokens.keys, words.tokens.values, tree.parents, priors, parameters.base)
    sizes, sharing = topic_sizes(words, len(tree)), gains > 0
    first, second, priors = first[sharing], second[sharing], priors[sharing]
    dilution = log_rising(priors + sizes[first], sizes[second]) - log_rising(priors, sizes[second])
    return Tally.of(pair_keys(first, second), gains[sharing] - dilution)


def _document_gains(pairs: Array, parameters: Parameters, documents: DocumentEvidence) -> Array:
    # Merging saves what it costs to say, for each draw, which of the two it was.
    first, second = split_keys(pairs)
    priors = label_priors(first, second, parameters)
    saved = documents.overlaps.at(pairs).astype(float)
    for topics, own in zip((first, second), priors, strict=True):
        saved += _cost_of_draws(topics, own, np.add(*priors), documents.stops)
    # A child's draws would then all stop at its parent, against the odds of the stop prior.
    tree = parameters.tree
    upward = tree.parents[second] == first
    stop, go_on = parameters.hyper.stop_priors[tree.levels()[first[upward]]].T
    saved[upward] -= _cost_of_draws(second[upward], stop, stop + go_on, documents.stops)
    return saved


def _cost_of_draws(topics: Array, own_prior: Array, whole_prior: Array, stops: Tally) -> Array:
    """For each topic, -log P(every document's draws of it all fall on one side of an urn)."""
    stop_topics, draws = split_keys(stops.keys)
    starts = np.searchsorted(stop_topics, topics)
    lengths = np.searchsorted(stop_topics, topics, side="right") - starts
    entries, owners = ranges(starts, lengths), np.repeat(np.arange(len(topics)), lengths)
    costs = log_rising(whole_prior[owners], draws[entries]) - log_rising(own_prior[owners], draws[entries])
    return sum_by(owners, costs * stops.values[entries], len(topics))
