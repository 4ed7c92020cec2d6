"""Puts a shard, the parameters and the seated counts together for the kernels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cython_ext.dishes import Dishes
from cython_ext.mix import TopicMix
from cython_ext.sweep import Sampler
from noc_core.arrays import Array
from noc_core.corpus.shard import Shard
from noc_core.models.counts import Seating
from noc_core.models.parameters import Parameters


@dataclass(frozen=True)
class Assignments:
    topics: Array  # [token], int32
    links: Array  # [token], uint8: whether it continues the phrase of the word before


def load_dishes(
    shard: Shard, parameters: Parameters, seatings: Iterable[Seating], new_numbers: Array
) -> Dishes:
    """Keeps only the shard's own n-grams. The seatings' topics are renumbered by `new_numbers`."""
    grams, dishes = [], []
    totals = np.zeros((len(parameters.tree), 2))
    for seating in seatings:
        rows = shard.ngrams.locate(seating.counts.ngrams)
        here = np.flatnonzero(rows >= 0)
        topics = new_numbers[seating.counts.ngrams.topics()[here]]
        columns = [topics, seating.customers[here], seating.tables[here], *seating.context_totals()[here].T]
        grams.append(rows[here].astype(np.int32))
        dishes.append(np.stack(columns, axis=1, dtype=np.int32))
        totals[new_numbers[new_numbers >= 0]] += seating.topic_totals(len(new_numbers))[new_numbers >= 0]
    return Dishes(
        parameters.hyper.processes(),
        shard.grams,
        len(shard.ngrams),
        parameters.base[_words_of(shard)],
        np.concatenate(grams),
        np.concatenate(dishes),
        totals,
    )


def build_sampler(shard: Shard, parameters: Parameters, dishes: Dishes, assignments: Assignments) -> Sampler:
    """The sampler changes `dishes` and `assignments` in place."""
    hyper, levels = parameters.hyper, parameters.tree.levels()
    stop_priors, pass_priors = hyper.stop_priors[levels].T
    mix = TopicMix(
        parameters.tree.parents,
        parameters.weights,
        stop_priors,
        pass_priors,
        hyper.choice_concentrations[levels],
    )
    switches = (
        None if parameters.switches is None else parameters.switches[_words_of(shard)] + hyper.switch_prior
    )
    documents = shard.documents
    return Sampler(
        dishes,
        mix,
        documents.document_starts,
        documents.run_starts,
        assignments.topics,
        assignments.links,
        switches,
    )


def _words_of(shard: Shard) -> Array:
    return shard.ngrams.keys[shard.ngrams.level(0)]
