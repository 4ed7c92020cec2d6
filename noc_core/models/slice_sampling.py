"""Draws one number from a density that is known up to a factor."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln

from noc_core.arrays import Array, Tally

CONCENTRATION_MEAN = 5.0  # of the exponential priors on alpha, beta and sigma
SLICE_STEPS = 3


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


def draw_positive(
    current: float, log_likelihood: Callable[[float], float], prior_mean: float, random: np.random.Generator
) -> float:
    def log_density(logarithm: float) -> float:
        return log_likelihood(np.exp(logarithm)) - np.exp(logarithm) / prior_mean + logarithm

    return float(np.exp(slice_sample(np.log(current), log_density, np.log(1e-3), np.log(1e6), random)))


def draw_concentration(current: float, tables: int, sizes: Tally, random: np.random.Generator) -> float:
    """Of Dirichlet processes with that many tables in all; `sizes` counts them by their customers."""

    def log_likelihood(value: float) -> float:
        return tables * np.log(value) - (sizes.values * log_rising(value, sizes.keys)).sum()

    return draw_positive(current, log_likelihood, CONCENTRATION_MEAN, random)


def log_rising(start: Array | float, count: Array) -> Array:
    """log of start (start + 1) ... (start + count - 1)."""
    return gammaln(start + count) - gammaln(start)
