"""These functions give the same bits on every processor (docs/architecture.md, "One seed, one model").

Each takes numbers or arrays, as its namesake in NumPy or SciPy does, and works in doubles.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cython_ext.elementwise import take_exp, take_expm1, take_gamma_draws, take_lgamma, take_log
from noc_core.arrays import Array
from noc_core.randomness import kernel_seeds

Numbers = Any  # a float for a number, and an array for an array


def log(values: ArrayLike) -> Numbers:
    return _applied(take_log, values)


def exp(values: ArrayLike) -> Numbers:
    return _applied(take_exp, values)


def expm1(values: ArrayLike) -> Numbers:
    return _applied(take_expm1, values)


def lgamma(values: ArrayLike) -> Numbers:
    """The values must be finite, and not negative."""
    return _applied(take_lgamma, values)


def log_rising(start: Array | float, count: Array | float) -> Numbers:
    """Returns the log of start (start + 1) ... (start + count - 1)."""
    return lgamma(start + count) - lgamma(start)


def entr(values: Array) -> Array:
    """Returns -x log x, which is 0 at 0."""
    return -log(np.where(values == 0, 1, values)) * values


def kl_div(seen: Array, expected: Array) -> Array:
    """Returns the deviance of a Poisson count, in nats. Whatever is seen must have been expected."""
    ratios = np.where(seen == 0, 1, seen) / np.where(seen == 0, 1, expected)
    return seen * log(ratios) - seen + expected


def draw_gamma(shapes: ArrayLike, random: np.random.Generator) -> Numbers:
    return _applied(lambda flat: take_gamma_draws(flat, kernel_seeds(random, 1)[0]), shapes)


def draw_dirichlet(shapes: Array, random: np.random.Generator) -> Array:
    """Some shape must be far enough from 0 that its gamma draw does not round to 0."""
    draws = draw_gamma(shapes, random)
    return draws / draws.sum()


def draw_exponential(random: np.random.Generator, size: int | tuple[int, ...] | None = None) -> Numbers:
    return -log(1 - random.random(size))


def _applied(kernel: Callable[[Array], None], values: ArrayLike) -> Numbers:
    results = np.array(values, np.float64, order="C")
    kernel(results.reshape(-1))
    return results[()]
