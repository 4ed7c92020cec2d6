"""Draws one number from a density that is known up to a factor."""

from collections.abc import Callable

import numpy as np

from noc_core.arrays import Tally
from noc_core.portable_math import draw_exponential, exp, log, log_rising

CONCENTRATION_MEAN = 5.0  # of the exponential priors on alpha, beta and sigma
SLICE_STEPS = 3


def slice_sample(
    current: float,
    log_density: Callable[[float], float],
    low: float,
    high: float,
    random: np.random.Generator,
) -> float:
    """Follows Neal's (2003) shrinkage procedure, starting each time from the whole range."""
    for _ in range(SLICE_STEPS):
        height = log_density(current) - draw_exponential(random)
        left, right = low, high
        while log_density(candidate := random.uniform(left, right)) < height:
            left, right = (candidate, right) if candidate < current else (left, candidate)
        current = candidate
    return float(current)


def draw_positive(
    current: float, log_likelihood: Callable[[float], float], prior_mean: float, random: np.random.Generator
) -> float:
    def log_density(logarithm: float) -> float:
        return log_likelihood(exp(logarithm)) - exp(logarithm) / prior_mean + logarithm

    return float(exp(slice_sample(log(current), log_density, log(1e-3), log(1e6), random)))


def draw_concentration(current: float, tables: int, sizes: Tally, random: np.random.Generator) -> float:
    """The Dirichlet processes have that many tables in all, and `sizes` counts them by their customers."""

    def log_likelihood(value: float) -> float:
        return tables * log(value) - (sizes.values * log_rising(value, sizes.keys)).sum()

    return draw_positive(current, log_likelihood, CONCENTRATION_MEAN, random)
