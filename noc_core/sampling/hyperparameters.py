"""Draws the hyperparameters again, given the statistics of a job (docs/models.md, "Hyperparameters")."""

import numpy as np

from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.baselines.bigrams import draw_bigram_concentration
from noc_core.model.parameters import Hyperparameters, Parameters
from noc_core.portable_math import log, log_rising
from noc_core.sampling.slice_sampling import (
    CONCENTRATION_MEAN,
    draw_concentration,
    draw_positive,
    slice_sample,
)
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics

WORD_CONCENTRATION_MEAN = 100.0  # of the exponential prior on gamma
DISCOUNT_RANGE = 0.01, 0.99  # of the uniform prior on d
# The uniform prior on delta 1. A root's children may share nothing, but a branch's always do.
LEAST_ROOT_STOP, LEAST_BRANCH_STOP = 0.001, 0.3
MOST_STOP, MOST_UNSWITCHED_STOP = 24.0, 2.0  # without a switch, the root would swallow the phrases


def draw_hyperparameters(
    parameters: Parameters, documents: DocumentStatistics, words: WordStatistics, random: np.random.Generator
) -> Hyperparameters:
    hyper, tree = parameters.hyper, parameters.tree
    discounts, concentrations = np.zeros((2, len(hyper.discounts)))
    for length, process in enumerate(zip(hyper.discounts, hyper.concentrations, strict=True)):
        discounts[length], concentrations[length] = _draw_process(length, *process, words, random)
    if parameters.kind.bigrams_apart:
        counted = words.bigram_uses, words.buddy_contexts, len(parameters.base)
        concentrations[1] = draw_bigram_concentration(
            hyper.concentrations[1], WORD_CONCENTRATION_MEAN, *counted, random
        )
    levels, tables = tree.levels(), documents.tables.at(np.arange(len(tree)))
    choices = []
    for level, current in enumerate(hyper.choice_concentrations):
        sizes = _sizes_of(documents.passes, np.flatnonzero(levels == level))
        choices.append(draw_concentration(current, int(tables[levels == level + 1].sum()), sizes, random))
    family_tables = Tally.of(tree.parents[1:], tables[1:]).values
    return Hyperparameters(
        discounts=discounts,
        concentrations=concentrations,
        tree_concentration=draw_concentration(
            hyper.tree_concentration, int(np.count_nonzero(tables)), Tally.of(family_tables), random
        ),
        choice_concentrations=np.array(choices),
        stop_priors=draw_stop_priors(parameters, documents, random),
        switch_prior=_draw_switch_prior(parameters, documents, words, random),
    )


def switch_counts(parameters: Parameters, documents: DocumentStatistics) -> Array | None:
    if not parameters.kind.switched:
        return None
    keys = pair_keys(np.arange(len(parameters.base))[:, None], [0, 1])
    return documents.switches.at(keys.ravel()).reshape(keys.shape)


def _draw_process(
    length: int, discount: float, concentration: float, words: WordStatistics, random: np.random.Generator
) -> tuple[float, float]:
    customers = _sizes_of(words.restaurant_customers, [length])
    tables = _sizes_of(words.restaurant_tables, [length])

    def log_likelihood(discount: float, concentration: float) -> float:
        if discount:
            opening = tables.keys * log(discount) + log_rising(concentration / discount, tables.keys)
        else:
            opening = tables.keys * log(concentration)
        arriving = log_rising(concentration, customers.keys)
        joining = words.discount_factors.values[length] * log(1 - discount)
        return (tables.values * opening).sum() - (customers.values * arriving).sum() + joining

    if discount:
        discount = slice_sample(discount, lambda d: log_likelihood(d, concentration), *DISCOUNT_RANGE, random)
    return discount, draw_positive(
        concentration, lambda value: log_likelihood(discount, value), WORD_CONCENTRATION_MEAN, random
    )


def draw_stop_priors(
    parameters: Parameters, documents: DocumentStatistics, random: np.random.Generator
) -> Array:
    priors, levels = parameters.hyper.stop_priors.copy(), parameters.tree.levels()
    most = MOST_STOP if parameters.kind.switched else MOST_UNSWITCHED_STOP
    for level in range(len(priors)):
        topics = np.flatnonzero(levels == level)
        stops, arrivals = _sizes_of(documents.stops, topics), _sizes_of(documents.arrivals, topics)
        if len(arrivals.keys) and not parameters.kind.flat:  # A flat root never stops a draw.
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


def _sizes_of(histogram: Tally, owners: Array | list[int]) -> Tally:
    """Picks the entries of those topics or context lengths, and keys them by their sizes alone."""
    firsts, sizes = split_keys(histogram.keys)
    chosen = np.isin(firsts, owners)
    return Tally(sizes[chosen], histogram.values[chosen])


def _draw_switch_prior(
    parameters: Parameters, documents: DocumentStatistics, words: WordStatistics, random: np.random.Generator
) -> Array:
    prior, switches = parameters.hyper.switch_prior, switch_counts(parameters, documents)
    if switches is None:
        return prior
    histogram = words.switch_uses if parameters.kind.switch_by_topic else Tally.of(pair_keys(*switches.T))
    ended, went_on = split_keys(histogram.keys)

    def log_likelihood(end: float, go_on: float) -> float:
        chosen = log_rising(end, ended) + log_rising(go_on, went_on)
        return (histogram.values * (chosen - log_rising(end + go_on, ended + went_on))).sum()

    end = draw_positive(prior[0], lambda value: log_likelihood(value, prior[1]), CONCENTRATION_MEAN, random)
    go_on = draw_positive(prior[1], lambda value: log_likelihood(end, value), CONCENTRATION_MEAN, random)
    return np.array([end, go_on])
