"""Says how far chance may move a share (docs/tables.md, "What chance explains")."""

import numpy as np
from scipy.special import gammaln

from noc_core.arrays import Array

DEVIATIONS = 1.959964  # on either side, for an interval of 95%


def share_intervals(documents: Array, totals: Array) -> tuple[Array, Array]:
    """Gives Wilson's intervals, which hold for small counts and for none."""
    square = DEVIATIONS**2
    middle = documents + square / 2
    reach = DEVIATIONS * np.sqrt(documents * (1 - documents / totals) + square / 4)
    low, high = (middle - reach) / (totals + square), (middle + reach) / (totals + square)
    return np.where(documents > 0, low, 0), np.where(documents < totals, high, 1)


def chance_of_so_many(hits: Array, drawn: Array, marked: Array, total: int) -> Array:
    """Gives the chance of at least `hits` marked documents among `drawn`, as in Fisher's exact test.

    The terms of the tail fall faster than a geometric series does. The sum of that series is thus never too
    small, and it is close wherever the chance is small enough to matter.
    """
    hits, drawn, marked = (np.asarray(each, float) for each in (hits, drawn, marked))
    first = np.exp(
        _log_ways(marked, hits) + _log_ways(total - marked, drawn - hits) - _log_ways(total, drawn)
    )
    ratio = (marked - hits) * (drawn - hits) / ((hits + 1) * (total - marked - drawn + hits + 1))
    return np.divide(first, 1 - ratio, out=np.ones_like(first), where=first < 1 - ratio)


def _log_ways(items: Array | int, chosen: Array) -> Array:
    return gammaln(items + 1) - gammaln(chosen + 1) - gammaln(items - chosen + 1)
