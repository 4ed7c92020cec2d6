"""Whether one model beats another, by paired scores. A difference within the noise gets no verdict."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import ttest_1samp

from noc_core.arrays import Array
from scripts.measure.page import verdict

SIGNIFICANCE = 0.05


def lower_perplexity(ours: ArrayLike, other: ArrayLike) -> str:
    """The ratio of the geometric means, and whether ours is the lower."""
    gains = np.log(other) - np.log(ours)
    return _judged(math.exp(-gains.mean()), ".2f", gains)


def higher_score(ours: ArrayLike, other: ArrayLike) -> str:
    """The difference of the means, and whether ours is the higher."""
    gains = np.subtract(ours, other)
    return _judged(gains.mean(), "+.3f", gains)


def _judged(figure: float, form: str, gains: Array) -> str:
    """By a two-tailed t-test."""
    clear = ttest_1samp(gains, 0).pvalue < SIGNIFICANCE
    return verdict(figure, form, gains.mean() > 0 if clear else None)
