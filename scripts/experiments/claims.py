"""Whether one model beats another, by paired scores. A difference within the noise gets no verdict."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import t as student

from noc_core.arrays import Array
from scripts.measure.page import verdict

SIGNIFICANCE = 0.05


def lower_perplexity(ours: ArrayLike, other: ArrayLike, overlap: float = 0) -> str:
    """The ratio of the geometric means, and whether ours is the lower.

    For random splits of one corpus, `overlap` is the number of test documents over that of training ones.
    """
    gains = np.log(other) - np.log(ours)
    return _judged(math.exp(-gains.mean()), ".2f", gains, overlap)


def higher_score(ours: ArrayLike, other: ArrayLike) -> str:
    """The difference of the means, and whether ours is the higher."""
    gains = np.subtract(ours, other)
    return _judged(gains.mean(), "+.3f", gains)


def within(ratios: Array, limit: float) -> str:
    """The mean of the seeds' ratios, and a verdict if all of them lie on one side of the limit."""
    sides = ratios <= limit
    return verdict(ratios.mean(), ".3f", True if sides.all() else None if sides.any() else False)


def _judged(figure: float, form: str, gains: Array, overlap: float = 0) -> str:
    """By a two-tailed t-test, with Nadeau and Bengio's correction for splits that share documents."""
    error = math.sqrt(gains.var(ddof=1) * (1 / gains.size + overlap)) if gains.size > 1 else math.nan
    clear = abs(gains.mean()) > student.isf(SIGNIFICANCE / 2, gains.size - 1) * error
    return verdict(figure, form, gains.mean() > 0 if clear else None)
