"""The sums that hyperparameter updates need, small enough for the driver."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import TypeVar

import numpy as np

from cython_ext.urns import count_draws
from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.kinds import ModelKind
from noc_core.models.parameters import Parameters
from noc_core.models.restaurants import Restaurants
from noc_core.models.sampler import Assignments
from noc_core.randomness import kernel_seeds

LEADERS = 40  # enough to tell the top words of two topics that are joined
_NOTHING = Tally.of(np.zeros(0, np.int64))


@dataclass(frozen=True)
class DocumentEvidence:
    tables: Tally  # topic -> tables in the documents' restaurants: m
    stops: Tally  # (topic with children, draws that ended there) -> documents
    arrivals: Tally  # (topic with children, draws that reached it) -> documents
    passes: Tally  # (topic, draws that went on to its children) -> documents
    switches: Tally  # (word, whether a phrase went on after it) -> tokens

    @classmethod
    def of(
        cls,
        documents: EncodedDocuments,
        assignments: Assignments,
        parameters: Parameters,
        random: np.random.Generator,
    ) -> "DocumentEvidence":
        tree, switched = parameters.tree, parameters.kind.switched
        entries, tables = count_draws(
            documents.token_starts(),
            assignments.topics,
            1 - assignments.links * np.uint8(switched),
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
        )


@dataclass(frozen=True)
class WordEvidence:
    """A histogram counts things by their sizes. So only `word_tables` grows with the vocabulary."""

    topic_tokens: Tally = _NOTHING  # topic -> tokens
    leaders: Tally = _NOTHING  # (topic, word) -> tokens, for at least each topic's commonest words
    word_sizes: Tally = _NOTHING  # tokens -> the pairs of a topic and a word that have so many
    word_tables: Tally = _NOTHING  # word -> tables with no context: the draws from the base distribution
    restaurant_customers: Tally = _NOTHING  # (context length, customers) -> restaurants
    restaurant_tables: Tally = _NOTHING  # (context length, tables) -> restaurants
    discount_factors: Tally = _NOTHING  # context length -> powers of (1 - discount)
    switch_uses: Tally = _NOTHING  # (ended, went on) -> switches, if each topic has its own
    bigram_uses: Tally = _NOTHING  # buddies -> bigrams, if all topics share them
    buddy_contexts: Tally = _NOTHING  # buddies -> the words that so many follow

    @classmethod
    def of(cls, restaurants: Restaurants, kind: ModelKind) -> "WordEvidence":
        counts, ngrams = restaurants.counts, restaurants.counts.ngrams
        unigrams = counts.unigrams()
        topics, words = split_keys(unigrams.keys)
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
        return cls(
            topic_tokens=Tally.of_small(topics, unigrams.values),
            leaders=_leaders(unigrams, topics),
            word_sizes=Tally.of(unigrams.values),
            word_tables=Tally.of_small(words, restaurants.dishes[ngrams.level(0), 1]),
            restaurant_customers=customers,
            restaurant_tables=tables,
            discount_factors=Tally(np.arange(ngrams.order), restaurants.discount_factors),
            switch_uses=Tally.of(pair_keys(*counts.switches().T)) if kind.switch_by_topic else _NOTHING,
        )

    @classmethod
    def of_buddies(cls, bigrams: Tally) -> "WordEvidence":
        """From all of the bigrams that open with some words."""
        contexts = Tally.of(split_keys(bigrams.keys)[0], bigrams.values)
        return cls(bigram_uses=Tally.of(bigrams.values), buddy_contexts=Tally.of(contexts.values))

    def topic_sizes(self, topics: int) -> Array:
        return self.topic_tokens.at(np.arange(topics))


Evidence = TypeVar("Evidence", DocumentEvidence, WordEvidence)


def total(parts: Sequence[Evidence]) -> Evidence:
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
