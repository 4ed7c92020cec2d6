"""Draws the parameters again, given the evidence of a job (docs/models.md, "Hyperparameters")."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import betaln, gammaln

from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.models.evidence import DocumentEvidence, WordEvidence
from noc_core.models.parameters import Hyperparameters, Parameters
from noc_core.models.segments import SegmentTopics

BASE_PRIOR = 0.5  # eta, per word
WORD_CONCENTRATION_MEAN = 100.0  # of the exponential prior on gamma
CONCENTRATION_MEAN = 5.0  # of those on alpha, beta and sigma
FIXED_TOPIC_PRIOR = 1.0  # of the Dirichlet on pi, for each topic, where their number is fixed
# The uniform prior on delta 1. A root's children may share nothing, but a branch's always do.
LEAST_ROOT_STOP, LEAST_BRANCH_STOP = 0.001, 0.3
MOST_STOP, MOST_UNSWITCHED_STOP = 24.0, 2.0  # without a switch, the root would swallow the phrases
SLICE_STEPS = 3


def draw_hyperparameters(
    parameters: Parameters, documents: DocumentEvidence, words: WordEvidence, random: np.random.Generator
) -> Hyperparameters:
    hyper, tree = parameters.hyper, parameters.tree
    processes = [
        _draw_process(length, discount, concentration, words, random)
        for length, (discount, concentration) in enumerate(
            zip(hyper.discounts, hyper.concentrations, strict=True)
        )
    ]
    if parameters.kind.bigrams_apart:
        processes[1] = (
            0,
            _draw_buddy_prior(hyper.concentrations[1], words, len(parameters.base), random),
        )
    levels = tree.levels()
    tables = documents.tables.at(np.arange(len(tree)))
    choices = []
    for level, concentration in enumerate(hyper.choice_concentrations):
        sizes = _at_level(documents.passes, levels, level)
        choices.append(
            draw_concentration(concentration, int(tables[levels == level + 1].sum()), sizes, random)
        )
    family_tables = Tally.of(tree.parents[1:], tables[1:]).values
    return replace(
        hyper,
        discounts=np.array([discount for discount, _ in processes]),
        concentrations=np.array([concentration for _, concentration in processes]),
        tree_concentration=draw_concentration(
            hyper.tree_concentration, int(np.count_nonzero(tables)), Tally.of(family_tables), random
        ),
        choice_concentrations=np.array(choices),
        stop_priors=draw_stop_priors(parameters, documents, random),
        switch_prior=_draw_switch_prior(parameters, documents, words, random),
    )


def next_parameters(
    parameters: Parameters, documents: DocumentEvidence, words: WordEvidence, random: np.random.Generator
) -> Parameters:
    """For the next sweep."""
    base = random.gamma(_base_shapes(parameters, words))
    # A gamma draw with a small shape can round to zero, and a weight of zero has no logarithm.
    weights = parameters.tree.shares_among_siblings(
        random.gamma(_weight_shapes(parameters, documents)) + 1e-12
    )
    segments = _draw_segment_topics(parameters, documents, random) if parameters.kind.segmented else None
    switches = switch_counts(parameters, documents)
    return replace(parameters, weights=weights, base=base / base.sum(), switches=switches, segments=segments)


def mean_parameters(parameters: Parameters, documents: DocumentEvidence, words: WordEvidence) -> Parameters:
    """For the finished model."""
    base = _base_shapes(parameters, words)
    weights = parameters.tree.shares_among_siblings(_weight_shapes(parameters, documents))
    switches = switch_counts(parameters, documents)
    return replace(parameters, weights=weights, base=base / base.sum(), switches=switches, segments=None)


def switch_counts(parameters: Parameters, documents: DocumentEvidence) -> Array | None:
    if not parameters.kind.switched:
        return None
    keys = pair_keys(np.arange(len(parameters.base))[:, None], [0, 1])
    return documents.switches.at(keys.ravel()).reshape(keys.shape)


def log_rising(start: Array | float, count: Array) -> Array:
    """log of start (start + 1) ... (start + count - 1)."""
    return gammaln(start + count) - gammaln(start)


def draw_concentration(current: float, tables: int, sizes: Tally, random: np.random.Generator) -> float:
    """Of Dirichlet processes with that many tables in all; `sizes` counts them by their customers."""

    def log_likelihood(value: float) -> float:
        return tables * np.log(value) - (sizes.values * log_rising(value, sizes.keys)).sum()

    return _draw_positive(current, log_likelihood, CONCENTRATION_MEAN, random)


def slice_sample(
    current: float,
    log_density: Callable[[float], float],
    low: float,
    high: float,
    random: np.random.Generator,
) -> float:
    """Neal's (2003) shrinkage procedure, starting each time from the whole range."""
    for _ in range(SLICE_STEPS):
        height = log_density(current) - random.exponential()
        left, right = low, high
        while log_density(candidate := random.uniform(left, right)) < height:
            left, right = (candidate, right) if candidate < current else (left, candidate)
        current = candidate
    return float(current)


def _weight_shapes(parameters: Parameters, documents: DocumentEvidence) -> Array:
    tree = parameters.tree
    tables = documents.tables.at(np.arange(len(tree)))
    if parameters.kind.fixed_size:
        return tables + FIXED_TOPIC_PRIOR
    # Only MergeTopic makes topics, so the mass of a new child is shared among those that there are.
    return tables + parameters.hyper.tree_concentration / tree.child_counts()[tree.parents].clip(1)


def _base_shapes(parameters: Parameters, words: WordEvidence) -> Array:
    return words.word_tables.at(np.arange(len(parameters.base))) + BASE_PRIOR


def _draw_positive(
    current: float, log_likelihood: Callable[[float], float], prior_mean: float, random: np.random.Generator
) -> float:
    def log_density(logarithm: float) -> float:
        return log_likelihood(np.exp(logarithm)) - np.exp(logarithm) / prior_mean + logarithm

    return float(np.exp(slice_sample(np.log(current), log_density, np.log(1e-3), np.log(1e6), random)))


def _of_length(histogram: Tally, length: int) -> Tally:
    lengths, sizes = split_keys(histogram.keys)
    return Tally(sizes[lengths == length], histogram.values[lengths == length])


def _draw_process(
    length: int, discount: float, concentration: float, words: WordEvidence, random: np.random.Generator
) -> tuple[float, float]:
    customers = _of_length(words.restaurant_customers, length)
    tables = _of_length(words.restaurant_tables, length)

    def log_likelihood(discount: float, concentration: float) -> float:
        if discount:
            opening = tables.keys * np.log(discount) + log_rising(concentration / discount, tables.keys)
        else:
            opening = tables.keys * np.log(concentration)
        arriving = log_rising(concentration, customers.keys)
        joining = words.discount_factors.values[length] * np.log1p(-discount)
        return (tables.values * opening).sum() - (customers.values * arriving).sum() + joining

    if discount:
        discount = slice_sample(
            discount, lambda value: log_likelihood(value, concentration), 0.01, 0.99, random
        )
    return discount, _draw_positive(
        concentration, lambda value: log_likelihood(discount, value), WORD_CONCENTRATION_MEAN, random
    )


def draw_stop_priors(
    parameters: Parameters, documents: DocumentEvidence, random: np.random.Generator
) -> Array:
    priors, levels = parameters.hyper.stop_priors.copy(), parameters.tree.levels()
    most = MOST_STOP if parameters.kind.switched else MOST_UNSWITCHED_STOP
    for level in range(0 if parameters.kind.flat else len(priors)):
        stops, arrivals = (_at_level(each, levels, level) for each in (documents.stops, documents.arrivals))
        if len(arrivals.keys):
            bounds = LEAST_BRANCH_STOP if level else LEAST_ROOT_STOP, most
            priors[level, 0] = _draw_stop_prior(priors[level], stops, arrivals, bounds, random)
    return priors


def _draw_stop_prior(
    prior: Array, stops: Tally, arrivals: Tally, bounds: tuple[float, float], random: np.random.Generator
) -> float:
    current, go_on = prior

    def log_likelihood(stop: float) -> float:
        stopping = (stops.values * log_rising(stop, stops.keys)).sum()
        return stopping - (arrivals.values * log_rising(stop + go_on, arrivals.keys)).sum()

    return slice_sample(np.clip(current, *bounds), log_likelihood, *bounds, random)


def _at_level(histogram: Tally, levels: Array, level: int) -> Tally:
    topics, draws = split_keys(histogram.keys)
    return Tally(draws[levels[topics] == level], histogram.values[levels[topics] == level])


def _draw_buddy_prior(
    current: float, words: WordEvidence, vocabulary: int, random: np.random.Generator
) -> float:
    bigrams, contexts = words.bigram_uses, words.buddy_contexts

    def log_likelihood(value: float) -> float:
        chosen = (bigrams.values * log_rising(value / vocabulary, bigrams.keys)).sum()
        return chosen - (contexts.values * log_rising(value, contexts.keys)).sum()

    return _draw_positive(current, log_likelihood, WORD_CONCENTRATION_MEAN, random)


def _draw_switch_prior(
    parameters: Parameters, documents: DocumentEvidence, words: WordEvidence, random: np.random.Generator
) -> Array:
    prior, switches = parameters.hyper.switch_prior, switch_counts(parameters, documents)
    if switches is None:
        return prior
    histogram = words.switch_uses if parameters.kind.switch_by_topic else Tally.of(pair_keys(*switches.T))
    ended, went_on = split_keys(histogram.keys)

    def log_likelihood(end: float, go_on: float) -> float:
        return (histogram.values * (betaln(end + ended, go_on + went_on) - betaln(end, go_on))).sum()

    end = _draw_positive(prior[0], lambda value: log_likelihood(value, prior[1]), CONCENTRATION_MEAN, random)
    go_on = _draw_positive(prior[1], lambda value: log_likelihood(end, value), CONCENTRATION_MEAN, random)
    return np.array([end, go_on])


def _draw_segment_topics(
    parameters: Parameters, documents: DocumentEvidence, random: np.random.Generator
) -> SegmentTopics:
    known = parameters.segment_topics()
    tables = np.zeros(known.weights.shape)
    tables[split_keys(documents.segment_tables.keys)] = documents.segment_tables.values
    weights = random.gamma(tables + CONCENTRATION_MEAN / len(parameters.tree)) + 1e-12
    weights[:, 0] = 0
    return SegmentTopics(
        weights / weights.sum(axis=1, keepdims=True),
        draw_concentration(known.concentration, int(tables.sum()), documents.segment_sizes, random),
        random.dirichlet(documents.segment_draws.at(np.arange(len(weights))) + 1),
        random.beta(*documents.segment_changes.at(np.arange(2)) + 1),
    )
