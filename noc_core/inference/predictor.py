"""A model laid out for fitting documents to it (docs/models.md, "Inference")."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cython_ext.fitting import Text
from cython_ext.topic_prior import TopicPrior
from noc_core.arrays import Array, pair_keys, ranges, split_keys, starts_of
from noc_core.baselines.bigrams import BuddyTotals, buddy_chances
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.ngrams import Ngrams
from noc_core.corpus.shard import Shard
from noc_core.inference.subtrees import Subtrees
from noc_core.model.counts import Seating
from noc_core.model.kinds import MODEL_KINDS

if TYPE_CHECKING:  # Its tree loads SciPy, which a search with an index does without.
    from noc_core.model.parameters import Parameters

MOST_SCANNED = 2000  # topics; up to about so many, it is quicker to weigh them all than to descend


@dataclass(frozen=True)
class Predictor:
    """A sequence is an n-gram without its topic. The first are the words, and have their numbers.

    Of the arrays by sequence or dish, a text needs only its own rows. So those may stay in a file.
    """

    model: str  # the name of its kind
    order: int
    parents: Array  # [topic]
    priors: Array  # [topic, (beta pi, delta 1, delta 2, beta)]
    floors: Array  # [topic]: the weight of G0
    words: Array  # [word, (G0, the chance that a phrase goes on)]
    keys: Array  # [sequence that is no word]: (the sequence without its last word, that word), sorted
    menus: Array  # [sequence + 1]: its first dish
    buddies: Array  # [sequence], with shared bigrams: those after a word, and those of a bigram
    buddy_priors: Array  # [word], with shared bigrams: the weight of backing off from it
    dish_topics: Array  # [dish]
    # [dish, (what it adds to the word's probability, the weight of backing off from it as a context,
    # the chance that a phrase goes on after it)]
    weights: Array

    @classmethod
    def for_documents(
        cls, parameters: "Parameters", seatings: Iterable[Seating], order: int, documents: EncodedDocuments
    ) -> "Predictor":
        """Holds only the n-grams of those documents, and treats them just as the whole model does."""
        predictor = cls.of(parameters, seatings, only=Shard.of(documents, order).ngrams)
        if not parameters.kind.shared_bigrams:
            return predictor
        # The shared bigrams that were left out still follow their words, and are no reason to back off.
        concentration, buddies = parameters.hyper.concentrations[1], predictor.buddies
        buddies[: len(predictor.words)] += np.rint(predictor.buddy_priors - concentration).astype(np.int64)
        return replace(predictor, buddy_priors=np.full(len(predictor.words), concentration))

    @classmethod
    def of(
        cls, parameters: "Parameters", seatings: Iterable[Seating], least: int = 1, only: Ngrams | None = None
    ) -> "Predictor":
        """A dish rarer than `least` gives its weight to backing off. For `only`, see `for_documents`."""
        kind = parameters.kind
        words = np.zeros((len(parameters.base), 2), np.float32)
        words[:, 0] = parameters.base
        if kind.switched:
            words[:, 1] = _going_on(parameters.word_switches(), parameters)
        elif kind.untied:
            words[:, 1] = 1
        floors, parts, columns = np.ones(len(parameters.tree), np.float32), [], []
        buddies = BuddyTotals(kind, len(words))
        for seating in seatings:
            kept = seating.counts.common(least)
            weights = _dish_weights(seating, parameters, kept, floors)
            if only is not None:
                kept &= only.locate(seating.counts.ngrams) >= 0
            parts.append(seating.counts.ngrams.select(kept))
            columns.append(weights.compress(kept, axis=0))
            buddies.add(seating.counts, kept)
        ngrams, weights = Ngrams.concatenate(parts, columns)
        del parts, columns
        keys, sequences, rows = _sort_by_sequence(ngrams, len(words))
        return cls(
            parameters.model,
            ngrams.order,
            parameters.tree.parents,
            _topic_priors(parameters),
            floors,
            words,
            keys,
            starts_of(np.bincount(sequences, minlength=len(words) + len(keys))),
            *buddies.arrays(keys, parameters.hyper.concentrations),
            ngrams.topics().astype(np.uint16)[rows],
            weights.take(rows, axis=0),
        )

    def prior(self) -> TopicPrior:
        return TopicPrior(self.parents[:], self.priors[:])

    def is_large(self) -> bool:
        return len(self.parents) > MOST_SCANNED

    @cached_property
    def subtrees(self) -> Subtrees:
        menus = self.menus[: len(self.words) + 1]
        return Subtrees.of(self.parents, self.prior(), menus, self.dish_topics, self.weights[:, 0])

    def look_up(self, documents: EncodedDocuments) -> Text:
        """Finds the dishes of those documents' n-grams."""
        kind, shard = MODEL_KINDS[self.model], Shard.of(documents, self.order)
        ngrams = shard.ngrams
        prefixes, sequences = split_keys(ngrams.keys)
        for length in range(1, self.order):
            level = ngrams.level(length)
            sequences[level] = self._find(pair_keys(sequences[prefixes[level]], sequences[level]))
        known, unigrams = np.flatnonzero(sequences >= 0), ngrams.level(0)
        firsts, lengths = self.menus.take(sequences[known]), np.zeros(len(ngrams), np.int64)
        lengths[known] = self.menus.take(sequences[known] + 1) - firsts
        dishes = ranges(firsts, lengths[known])
        shared = np.zeros((len(ngrams), 2), np.float32)
        shared[unigrams] = self.words.take(sequences[unigrams], axis=0)
        if kind.shared_bigrams:
            shared[ngrams.level(1), 0] = buddy_chances(self.buddies, self.buddy_priors, ngrams, sequences)
        elif kind.topic_bigrams:
            shared[ngrams.level(1), 0] = 1 / len(self.words)
        # With a spare dish, so that the arrays are never empty.
        topics, weights = np.zeros(len(dishes) + 1, np.uint16), np.zeros((3, len(dishes) + 1), np.float32)
        topics[:-1], weights[:, :-1] = self.dish_topics.take(dishes), self.weights.take(dishes, axis=0).T
        return Text(kind, shard.grams, starts_of(lengths), topics, weights, shared, self.floors[:])

    def _find(self, wanted: Array) -> Array:
        """Returns the sequence of each key, or -1."""
        if not len(self.keys):
            return np.full(len(wanted), -1)
        places = self.keys.searchsorted(wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys.take(places) == wanted, places + len(self.words), -1)


def _sort_by_sequence(ngrams: Ngrams, words: int) -> tuple[Array, Array, Array]:
    """Returns a predictor's `keys`, each row's sequence, and the rows in the order of their sequences."""
    prefixes, sequences = split_keys(ngrams.keys)
    # Stable, since the order of ties would depend on the processor, and it is the order of a sum.
    keys, rows = [np.zeros(0, np.int64)], [np.argsort(sequences[ngrams.level(0)], kind="stable")]
    for length in range(1, ngrams.order):
        level = ngrams.level(length)
        wanted = pair_keys(sequences[prefixes[level]], sequences[level])
        order = np.argsort(wanted, kind="stable")
        wanted = wanted[order]
        is_new = np.diff(wanted, prepend=-1) > 0
        sequences[level][order] = np.cumsum(is_new) + (words + sum(map(len, keys)) - 1)
        keys.append(wanted[is_new])
        rows.append(order + level.start)
    return np.concatenate(keys), sequences, np.concatenate(rows)


def _dish_weights(seating: Seating, parameters: "Parameters", kept: Array, floors: Array) -> Array:
    """Returns the seating's rows of `weights`, and lowers the floors of its topics, which start at one."""
    ngrams, hyper = seating.counts.ngrams, parameters.hyper
    weights, prefixes = np.ones((len(ngrams), 3), np.float32), ngrams.prefixes()
    for length in range(1 if parameters.kind.shared_bigrams else ngrams.order):
        rows, concentration = ngrams.level(length), hyper.concentrations[length]
        backoffs = weights[ngrams.level(length - 1), 1] if length else floors
        contexts = prefixes[rows] - (ngrams.starts[length - 1] if length else 0)
        sizes = np.bincount(contexts, seating.customers[rows], len(backoffs)) + concentration
        shares = (seating.customers[rows] - hyper.discounts[length] * seating.tables[rows]) / sizes[contexts]
        backoffs *= 1 - np.bincount(contexts, shares * kept[rows], len(backoffs))
        weights[rows, 0] = shares
    if parameters.kind.switch_by_topic:
        weights[ngrams.level(0), 2] = _going_on(seating.counts.switches(), parameters)
    return weights


def _going_on(switches: Array, parameters: "Parameters") -> Array:
    ended, went_on = (switches + parameters.hyper.switch_prior).T
    return went_on / (ended + went_on)


def _topic_priors(parameters: "Parameters") -> Array:
    tree, hyper = parameters.tree, parameters.hyper
    levels = tree.levels()
    choices = hyper.choice_concentrations[levels]
    stops = np.where(tree.child_counts()[:, None] > 0, hyper.stop_priors[levels], [1, 0])
    return np.column_stack([choices[tree.parents] * parameters.weights, stops, choices]).astype(np.float32)
