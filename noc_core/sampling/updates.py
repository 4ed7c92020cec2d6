"""Draws the weights of topics and words again, given the statistics of a job."""

from dataclasses import replace

import numpy as np

from noc_core.arrays import Array
from noc_core.model.parameters import Parameters
from noc_core.portable_math import draw_gamma
from noc_core.sampling.hyperparameters import switch_counts
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics

BASE_PRIOR = 0.5  # eta, per word
FIXED_TOPIC_PRIOR = 1.0  # of the Dirichlet on pi, for each topic, where their number is fixed


def next_parameters(
    parameters: Parameters, documents: DocumentStatistics, words: WordStatistics, random: np.random.Generator
) -> Parameters:
    """Draws the parameters of the next sweep."""
    base = draw_gamma(_base_shapes(parameters, words), random)
    # A gamma draw with a small shape can round to zero, and a weight of zero has no logarithm.
    weights = draw_gamma(_weight_shapes(parameters, documents), random) + 1e-12
    weights = parameters.tree.shares_among_siblings(weights)
    if segments := parameters.segment_topics():
        tables, sizes = documents.segment_tables, documents.segment_sizes
        segments = segments.redrawn(tables, sizes, documents.segment_draws, documents.segment_changes, random)
    switches = switch_counts(parameters, documents)
    return replace(parameters, weights=weights, base=base / base.sum(), switches=switches, segments=segments)


def mean_parameters(
    parameters: Parameters, documents: DocumentStatistics, words: WordStatistics
) -> Parameters:
    """Gives the finished model the posterior means."""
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
