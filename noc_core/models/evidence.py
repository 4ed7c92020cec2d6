"""The sums that hyperparameter updates need, small enough for the driver."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from cython_ext.urns import count_draws
from noc_core.arrays import Array, Tally, pair_keys, split_keys, sum_by
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.counts import Counts, Seating
from noc_core.models.parameters import Parameters
from noc_core.models.sampler import Assignments
from noc_core.randomness import kernel_seeds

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
        totals = np.concatenate([by_topic, seating.dishes[:, 2:]])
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
            if parameters.kind.switch_by_topic
            else _NOTHING,
            buddies=_bigrams(seating.counts) if parameters.kind.shared_bigrams else _NOTHING,
        )

    def topic_sizes(self, topics: int) -> Array:
        return sum_by(split_keys(self.tokens.keys)[1], self.tokens.values, topics)


Evidence = TypeVar("Evidence", DocumentEvidence, WordEvidence)


def total(parts: Sequence[Evidence]) -> Evidence:
    names = [field.name for field in fields(parts[0])]
    return type(parts[0])(*(Tally.total([getattr(part, name) for part in parts]) for name in names))


def _bigrams(counts: Counts) -> Tally:
    words, rows = counts.ngrams.words(), counts.ngrams.level(1)
    return Tally.of(pair_keys(words[counts.ngrams.prefixes()[rows]], words[rows]), counts.occurrences[rows])
