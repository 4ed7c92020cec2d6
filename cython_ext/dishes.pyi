from typing import final

import numpy as np
from numpy.typing import NDArray

from cython_ext.restaurant import Processes

@final
class Dishes:
    def __init__(
        self,
        processes: Processes,
        grams: NDArray[np.int32],  # [token, context length], -1 before the run's start
        gram_count: int,
        base: NDArray[np.float64],  # [unigram]; unigrams are the first n-grams
        dish_grams: NDArray[np.int32],  # [dish]
        dishes: NDArray[np.int32],  # [dish, (topic, customers, tables, followers, follower tables)]
        totals: NDArray[np.float64],  # [topic, (customers, tables)]
    ) -> None: ...
    def export(self) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float64]]:
        """Copies of `dish_grams`, `dishes` and `totals` as they now stand."""
