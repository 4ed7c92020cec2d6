"""The sums that hyperparameter updates and MergeTopic need, small enough for the driver."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np
from scipy.special import gammaln

from noc_core.arrays import Array, Tally, pair_keys, ranges, split_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.counts import Counts, Seating
from noc_core.models.parameters import Parameters
from noc_core.models.sampler import Assignments
from noc_core.models.tree import Tree

_NOTHING = Tally.of(np.zeros(0, np.int64))


@dataclass(frozen=True)
class DocumentEvidence:
    tables: Tally  # topic -> tables in the documents' restaurants: m
    stops: Tally  # (topic, draws that ended there) -> documents
    passes: Tally  # (topic, draws that went on to its children) -> documents
    overlaps: Tally  # (topic, later relative) -> `pooling_gain` in documents with both, less their ambiguity
    switches: Tally  # (word, whether a phrase went on after it) -> tokens

    @classmethod
    def of(
        cls,
        documents: EncodedDocuments,
        assignments: Assignments,
        parameters: Parameters,
        ambiguity: Array | None,  # None leaves out what only MergeTopic needs
        random: np.random.Generator,
    ) -> "DocumentEvidence":
        tree, switched = parameters.tree, parameters.switches is not None
        draws = assignments.links == 0 if switched else slice(None)
        stops = Tally.of(pair_keys(documents.document_of_token()[draws], assignments.topics[draws]))
        passes = _passes(stops, tree)
        reached = Tally.total([stops, passes])
        choosing = np.flatnonzero(documents.places() > 0) if switched else np.zeros(0, np.int64)
        return cls(
            tables=_draw_tables(reached, parameters, random),
            stops=_histogram(stops),
            passes=_histogram(passes),
            overlaps=_NOTHING if ambiguity is None else _overlaps(stops, ambiguity, parameters),
            switches=Tally.of(pair_keys(documents.words[choosing - 1], assignments.links[choosing])),
        )


@dataclass(frozen=True)
class WordEvidence:
    tokens: Tally  # (word, topic) -> tokens
    word_tables: Tally  # word -> tables with no context, which are the draws from the base distribution
    topic_tables: Tally  # topic -> the same
    restaurant_customers: Tally  # (context length, customers) -> restaurants
    restaurant_tables: Tally  # (context length, tables) -> restaurants
    discount_factors: Tally  # context length -> powers of (1 - discount)
    switch_uses: Tally  # (ended, went on) -> switches, if each topic has its own
    buddies: Tally  # (word, next word) -> tokens, if all topics share the bigrams

    @classmethod
    def of(cls, seating: Seating, discount_factors: Array, parameters: Parameters) -> "WordEvidence":
        ngrams = seating.counts.ngrams
        topics, words, tokens = seating.counts.unigrams()
        tables = seating.tables[ngrams.level(0)]
        by_topic = seating.topic_totals(0)
        totals = np.concatenate([by_topic, seating.context_totals()])
        lengths = np.concatenate([np.zeros(len(by_topic), np.int64), ngrams.lengths() + 1])
        used = totals[:, 0] > 0
        return cls(
            tokens=Tally.of(pair_keys(words, topics), tokens),
            word_tables=Tally.of(words, tables),
            topic_tables=Tally.of(topics, tables),
            restaurant_customers=Tally.of(pair_keys(lengths[used], totals[used, 0])),
            restaurant_tables=Tally.of(pair_keys(lengths[used], totals[used, 1])),
            discount_factors=Tally(np.arange(ngrams.order), discount_factors),
            switch_uses=Tally.of(pair_keys(*seating.counts.switches().T))
            if parameters.switch_by_topic
            else _NOTHING,
            buddies=_bigrams(seating.counts) if parameters.shared_bigrams else _NOTHING,
        )


Evidence = TypeVar("Evidence", DocumentEvidence, WordEvidence)


def total(parts: Sequence[Evidence]) -> Evidence:
    names = [field.name for field in fields(parts[0])]
    return type(parts[0])(*(Tally.total([getattr(part, name) for part in parts]) for name in names))


def log_rising(start: Array | float, count: Array) -> Array:
    """log of start (start + 1) ... (start + count - 1)."""
    return gammaln(start + count) - gammaln(start)


def pooling_gain(first: Array, second: Array, prior: Array) -> Array:
    """What a Polya urn's log probability gains when two counts are drawn as one."""
    return gammaln(prior + first + second) + gammaln(prior) - gammaln(prior + first) - gammaln(prior + second)


def label_priors(pairs: Array, parameters: Parameters) -> tuple[Array, Array]:
    """The Beta prior with which a document divides its draws between two siblings, or a parent and child."""
    first, second = split_keys(pairs)
    tree, hyper, weights = parameters.tree, parameters.hyper, parameters.weights
    parent = tree.parents[second]
    level = tree.levels()[parent]
    stop, go_on = hyper.stop_priors[level].T
    concentration = hyper.choice_concentrations[level]
    return (
        np.where(first == parent, stop, concentration * weights[first]),
        np.where(first == parent, go_on, concentration) * weights[second],
    )


def related_entries(rows: Array, topics: Array, tree: Tree) -> tuple[Array, Array, Array]:
    """In a sparse table sorted by (row, topic), the entries of one row whose topics could merge.

    Gives the two entries' indices and the pair of topics: siblings, or a parent and its child.
    """
    entries = np.arange(len(rows))
    families = pair_keys(rows, tree.parents[topics] + 1)  # sorted too, since topics are breadth first
    later_siblings = np.searchsorted(families, families, side="right") - entries - 1
    parents = Tally(pair_keys(rows, topics), entries + 1).at(pair_keys(rows, tree.parents[topics])) - 1
    first = np.concatenate([np.repeat(entries, later_siblings), parents[parents >= 0]])
    second = np.concatenate([ranges(entries + 1, later_siblings), entries[parents >= 0]])
    return first, second, pair_keys(topics[first], topics[second])


def _overlaps(stops: Tally, ambiguity: Array, parameters: Parameters) -> Tally:
    first, second, pairs = related_entries(*split_keys(stops.keys), parameters.tree)
    gains = pooling_gain(stops.values[first], stops.values[second], np.add(*label_priors(pairs, parameters)))
    return Tally.total([Tally(pairs, gains), _by_pair(-ambiguity, parameters.tree)])


def _by_pair(ambiguity: Array, tree: Tree) -> Tally:
    second, place = np.nonzero(ambiguity)
    parents = tree.parents[second]
    sibling = np.searchsorted(tree.parents, parents) + place
    return Tally(pair_keys(np.where(sibling == second, parents, sibling), second), ambiguity[second, place])


def _bigrams(counts: Counts) -> Tally:
    words, rows = counts.ngrams.words(), counts.ngrams.level(1)
    return Tally.of(pair_keys(words[counts.ngrams.prefixes()[rows]], words[rows]), counts.occurrences[rows])


def _passes(stops: Tally, tree: Tree) -> Tally:
    (documents, topics), draws = split_keys(stops.keys), stops.values
    keys, values = [], []
    while len(topics):
        below_root = topics > 0
        documents, topics, draws = documents[below_root], tree.parents[topics[below_root]], draws[below_root]
        keys.append(pair_keys(documents, topics))
        values.append(draws)
    return Tally.of(np.concatenate(keys), np.concatenate(values))


def _histogram(by_document: Tally) -> Tally:
    return Tally.of(pair_keys(split_keys(by_document.keys)[1], by_document.values))


def _draw_tables(reached: Tally, parameters: Parameters, random: np.random.Generator) -> Tally:
    tree = parameters.tree
    priors = parameters.hyper.choice_concentrations[tree.levels() - 1] * parameters.weights
    topics = split_keys(reached.keys)[1]
    draws = np.where(topics > 0, reached.values, 0)
    earlier = ranges(np.zeros_like(draws), draws)
    topics = np.repeat(topics, draws)
    opened = random.random(len(topics)) * (priors[topics] + earlier) <= priors[topics]
    return Tally.of(topics[opened])
