"""The sums that hyperparameter updates need, small enough for the driver."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from cython_ext.urns import count_draws
from noc_core.arrays import Array, Tally, pair_keys, ranges, split_keys
from noc_core.baselines.segments import Segments
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.model.kinds import ModelKind
from noc_core.model.parameters import Parameters
from noc_core.randomness import kernel_seeds
from noc_core.sampling.restaurants import Restaurants
from noc_core.sampling.sampler import Assignments

LEADERS = 40  # enough to tell the top words of two topics that are joined
_NOTHING = Tally.of(np.zeros(0, np.int64))


@dataclass(frozen=True)
class DocumentStatistics:
    tables: Tally  # topic -> tables in the documents' restaurants: m
    stops: Tally  # (topic with children, draws that ended there) -> documents
    arrivals: Tally  # (topic with children, draws that reached it) -> documents
    passes: Tally  # (topic, draws that went on to its children) -> documents
    switches: Tally  # (word, whether a phrase went on after it) -> tokens
    segment_tables: Tally = _NOTHING  # (segment topic, topic) -> tables
    segment_sizes: Tally = _NOTHING  # tokens -> segments
    segment_draws: Tally = _NOTHING  # segment topic -> the segments that drew it afresh
    segment_changes: Tally = _NOTHING  # whether it drew afresh -> segments that follow another

    @classmethod
    def of(
        cls,
        documents: EncodedDocuments,
        assignments: Assignments,
        parameters: Parameters,
        random: np.random.Generator,
    ) -> "DocumentStatistics":
        tree, switched = parameters.tree, parameters.kind.switched
        entries, tables = count_draws(
            documents.token_starts(),
            assignments.topics,
            1 - assignments.links * np.uint8(parameters.kind.phrase_draws_once),
            tree.parents,
            parameters.hyper.choice_concentrations[tree.levels() - 1] * parameters.weights,
            kernel_seeds(random, 1)[0],
        )
        inner = entries[tree.child_counts()[entries[:, 1]] > 0]
        passes = entries[entries[:, 3] > 0]
        choosing = documents.later_tokens() if switched else np.zeros(0, np.int64)
        return cls(
            tables=Tally(np.flatnonzero(tables), tables[tables > 0]),
            stops=Tally.of(pair_keys(inner[:, 1], inner[:, 2])),
            arrivals=Tally.of(pair_keys(inner[:, 1], inner[:, 2] + inner[:, 3])),
            passes=Tally.of(pair_keys(passes[:, 1], passes[:, 3])),
            switches=Tally.of(pair_keys(documents.words[choosing - 1], assignments.links[choosing])),
            **(
                _segment_statistics(documents, assignments.topics, parameters, random)
                if parameters.kind.segmented
                else {}
            ),
        )


@dataclass(frozen=True)
class WordStatistics:
    """A histogram counts things by their sizes. So only `word_tables` grows with the vocabulary."""

    topic_tokens: Tally = _NOTHING  # topic -> tokens
    leaders: Tally = _NOTHING  # (topic, word) -> tokens, for at least each topic's commonest words
    word_sizes: Tally = _NOTHING  # tokens -> the pairs of a topic and a word that have so many
    word_tables: Tally = _NOTHING  # word -> tables with no context: the draws from the base distribution
    restaurant_customers: Tally = _NOTHING  # (context length, customers) -> restaurants
    restaurant_tables: Tally = _NOTHING  # (context length, tables) -> restaurants
    discount_factors: Tally = _NOTHING  # context length -> powers of (1 - discount)
    switch_uses: Tally = _NOTHING  # (ended, went on) -> switches, if each topic has its own
    bigram_uses: Tally = _NOTHING  # buddies -> bigrams, if they are apart
    buddy_contexts: Tally = _NOTHING  # buddies -> the words that so many follow

    @classmethod
    def of(cls, restaurants: Restaurants, kind: ModelKind) -> "WordStatistics":
        counts, ngrams = restaurants.counts, restaurants.counts.ngrams
        unigrams, bigrams = (
            counts.unigrams(),
            ngrams.level(1) if kind.untied and kind.bigrams_apart else slice(0),
        )
        topics = unigrams.keys >> 32
        contexts = [
            restaurants.totals,
            *(restaurants.dishes[ngrams.level(length), 2:] for length in range(ngrams.order - 1)),
        ]
        used = [totals[totals[:, 0] > 0] for totals in contexts]
        customers, tables = (
            Tally.total(
                [Tally.of(pair_keys(length, totals[:, column])) for length, totals in enumerate(used)]
            )
            for column in range(2)
        )
        return replace(
            cls.of_buddies(Tally(ngrams.keys[bigrams], counts.occurrences[bigrams])),
            topic_tokens=Tally.of_small(topics, unigrams.values),
            leaders=_leaders(unigrams, topics),
            word_sizes=Tally.of(unigrams.values),
            word_tables=Tally.of_small(
                ngrams.words()[ngrams.level(0)], restaurants.dishes[ngrams.level(0), 1]
            ),
            restaurant_customers=customers,
            restaurant_tables=tables,
            discount_factors=Tally(np.arange(ngrams.order), restaurants.discount_factors),
            switch_uses=Tally.of(pair_keys(*counts.switches().T)) if kind.switch_by_topic else _NOTHING,
        )

    @classmethod
    def of_buddies(cls, bigrams: Tally) -> "WordStatistics":
        """From all of the bigrams that open with some words."""
        contexts = Tally.of(split_keys(bigrams.keys)[0], bigrams.values)
        return cls(bigram_uses=Tally.of(bigrams.values), buddy_contexts=Tally.of(contexts.values))

    def topic_sizes(self, topics: int) -> Array:
        return self.topic_tokens.at(np.arange(topics))


Statistics = TypeVar("Statistics", DocumentStatistics, WordStatistics)


def total(parts: Sequence[Statistics]) -> Statistics:
    names = [field.name for field in fields(parts[0])]
    return type(parts[0])(*(Tally.total([getattr(part, name) for part in parts]) for name in names))


def _leaders(unigrams: Tally, topics: Array) -> Tally:
    leading = np.ones(len(topics), bool)
    for first, end in pairwise(np.flatnonzero(np.diff(topics, prepend=-1, append=-1))):
        if end - first > LEADERS:
            tokens = unigrams.values[first:end]
            least = np.partition(tokens, -LEADERS)[-LEADERS]
            leading[first:end] = tokens > least
            leading[first + np.flatnonzero(tokens == least)[:LEADERS]] = True
    return Tally(unigrams.keys[leading], unigrams.values[leading])


def _segment_statistics(
    documents: EncodedDocuments, topics: Array, parameters: Parameters, random: np.random.Generator
) -> dict[str, Tally]:
    segments, known = Segments(documents), parameters.segment_topics()
    chosen, kept = segments.draw(known, topics, kernel_seeds(random, 1)[0])
    sizes = np.diff(segments.starts)
    draws = Tally.of(pair_keys(np.repeat(np.arange(len(sizes)), sizes), topics))
    owners, topics = (np.repeat(half, draws.values) for half in split_keys(draws.keys))
    priors, earlier = (
        known.priors()[chosen[owners], topics],
        ranges(np.zeros_like(draws.values), draws.values),
    )
    opened = random.random(len(priors)) * (priors + earlier) <= priors
    return {
        "segment_tables": Tally.of(pair_keys(chosen[owners], topics)[opened]),
        "segment_sizes": Tally.of(sizes),
        "segment_draws": Tally.of(chosen[kept == 0]),
        "segment_changes": Tally.of(np.delete(kept, segments.document_starts[:-1]) == 0),
    }
