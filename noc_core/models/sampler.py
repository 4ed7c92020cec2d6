"""Puts a shard, the parameters and the seated counts together for the kernels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cython_ext.dishes import Dishes
from cython_ext.mix import TopicMix
from cython_ext.sweep import Sampler
from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.counts import Counts, Seating
from noc_core.models.parameters import Parameters
from noc_core.models.shard import Shard
from noc_core.storage.schema import stored_as


@stored_as("assignments")
@dataclass(frozen=True)
class Assignments:
    topics: Array  # [token], int32
    links: Array  # [token], uint8: whether it continues the phrase of the word before


@dataclass(frozen=True)
class ShardCounts:
    """The counts of a shard's own n-grams, as the kernels hold them."""

    dishes: Dishes
    buddies: Array | None  # [n-gram]: see switches.pxd


def shared_topic_links(documents: EncodedDocuments, topics: Array) -> Array:
    links = topics == np.roll(topics, 1)
    links[documents.run_starts[:-1]] = False
    return links.view(np.uint8)


def load_counts(shard: Shard, parameters: Parameters, seatings: Iterable[Seating]) -> ShardCounts:
    menus, topics, dishes = [], [], []
    totals = np.zeros((len(parameters.tree), 2))
    buddies = np.zeros(len(shard.ngrams)) if parameters.kind.shared_bigrams else None
    for seating in seatings:
        counts = seating.counts
        grams, topic_of = shard.ngrams.locate(counts.ngrams), counts.ngrams.topics()
        served = np.flatnonzero((grams >= 0) & (seating.customers > 0))
        menus.append(grams[served])
        topics.append(topic_of[served])
        dishes.append(seating.dishes.take(served, axis=0))
        totals += seating.topic_totals(len(totals))
        if parameters.kind.switch_by_topic:
            ended, went_on = counts.switches().T
            used = np.flatnonzero((grams[: len(ended)] >= 0) & (ended + went_on > 0))
            menus.append(grams[used] + len(shard.ngrams))
            topics.append(topic_of[used])
            dishes.append(np.pad(np.stack([ended + went_on, went_on], axis=1)[used], ((0, 0), (0, 2))))
        if buddies is not None:
            sizes = np.append(counts.switches()[:, 1], counts.occurrences[counts.ngrams.level(1)])
            buddies += np.bincount(grams[: len(sizes)] + 1, sizes, len(buddies) + 1)[1:]
    loaded = Dishes(
        parameters.hyper.processes(),
        shard.grams,
        shard.ngrams.starts,
        parameters.base[_words_of(shard)],
        np.concatenate(menus, dtype=np.int32),
        np.concatenate(topics, dtype=np.int32),
        np.concatenate(dishes, dtype=np.int32),
        totals,
    )
    return ShardCounts(loaded, buddies)


def build_sampler(
    shard: Shard, parameters: Parameters, counts: ShardCounts, assignments: Assignments
) -> Sampler:
    """The sampler changes `counts` and `assignments` in place."""
    kind, hyper, levels = parameters.kind, parameters.hyper, parameters.tree.levels()
    stop_priors, pass_priors = hyper.stop_priors[levels].T
    mix = TopicMix(
        parameters.tree.parents,
        parameters.weights,
        stop_priors,
        pass_priors,
        hyper.choice_concentrations[levels],
    )
    switches = None
    if kind.switched:
        assert parameters.switches is not None
        switches = parameters.switches[_words_of(shard)] * (not kind.switch_by_topic) + hyper.switch_prior
    return Sampler(
        kind,
        counts.dishes,
        mix,
        shard.documents.token_starts(),
        assignments.topics,
        assignments.links,
        switches,
        counts.buddies,
        hyper.concentrations[1] / len(parameters.base) if kind.shared_bigrams else 0,
    )


def count_ngrams(shard: Shard, parameters: Parameters, assignments: Assignments) -> Counts:
    documents, links = shard.documents, assignments.links
    ended = None
    if parameters.kind.switch_by_topic:
        later = documents.later_tokens()
        ended = later[links[later] == 0] - 1
    return Counts.of(assignments.topics, documents.words, links, shard.ngrams.order, ended)


def seat_counts(counts: Counts, parameters: Parameters, seeds: Array) -> tuple[Seating, Array]:
    return Seating.draw(
        counts, parameters.hyper.processes(), parameters.base, seeds, parameters.kind.shared_bigrams
    )


def _words_of(shard: Shard) -> Array:
    return shard.ngrams.keys[shard.ngrams.level(0)]
