"""Draws the weights of topics and words again, given the evidence of a job."""

from dataclasses import replace

import numpy as np

from noc_core.arrays import Array, split_keys
from noc_core.baselines.segments import SegmentTopics
from noc_core.model.parameters import Parameters
from noc_core.portable_math import draw_dirichlet, draw_gamma
from noc_core.sampling.hyperparameters import switch_counts
from noc_core.sampling.slice_sampling import CONCENTRATION_MEAN, draw_concentration
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics

BASE_PRIOR = 0.5  # eta, per word
FIXED_TOPIC_PRIOR = 1.0  # of the Dirichlet on pi, for each topic, where their number is fixed


def next_parameters(
    parameters: Parameters, documents: DocumentStatistics, words: WordStatistics, random: np.random.Generator
) -> Parameters:
    """For the next sweep."""
    base = draw_gamma(_base_shapes(parameters, words), random)
    # A gamma draw with a small shape can round to zero, and a weight of zero has no logarithm.
    weights = parameters.tree.shares_among_siblings(
        draw_gamma(_weight_shapes(parameters, documents), random) + 1e-12
    )
    segments = _draw_segment_topics(parameters, documents, random) if parameters.kind.segmented else None
    switches = switch_counts(parameters, documents)
    return replace(parameters, weights=weights, base=base / base.sum(), switches=switches, segments=segments)


def mean_parameters(
    parameters: Parameters, documents: DocumentStatistics, words: WordStatistics
) -> Parameters:
    """For the finished model."""
    base = _base_shapes(parameters, words)
    weights = parameters.tree.shares_among_siblings(_weight_shapes(parameters, documents))
    switches = switch_counts(parameters, documents)
    return replace(parameters, weights=weights, base=base / base.sum(), switches=switches, segments=None)


def _weight_shapes(parameters: Parameters, documents: DocumentStatistics) -> Array:
    tree = parameters.tree
    tables = documents.tables.at(np.arange(len(tree)))
    if parameters.kind.fixed_size:
        return tables + FIXED_TOPIC_PRIOR
    # Only MergeTopic makes topics, so the mass of a new child is shared among those that there are.
    return tables + parameters.hyper.tree_concentration / tree.child_counts()[tree.parents].clip(1)


def _base_shapes(parameters: Parameters, words: WordStatistics) -> Array:
    return words.word_tables.at(np.arange(len(parameters.base))) + BASE_PRIOR


def _draw_segment_topics(
    parameters: Parameters, documents: DocumentStatistics, random: np.random.Generator
) -> SegmentTopics:
    known = parameters.segment_topics()
    tables = np.zeros(known.weights.shape)
    tables[split_keys(documents.segment_tables.keys)] = documents.segment_tables.values
    weights = draw_gamma(tables + CONCENTRATION_MEAN / len(parameters.tree), random) + 1e-12
    weights[:, 0] = 0
    return SegmentTopics(
        weights / weights.sum(axis=1, keepdims=True),
        draw_concentration(known.concentration, int(tables.sum()), documents.segment_sizes, random),
        draw_dirichlet(documents.segment_draws.at(np.arange(len(weights))) + 1, random),
        draw_dirichlet(documents.segment_changes.at(np.arange(2)) + 1, random)[0],
    )
