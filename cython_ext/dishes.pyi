from typing import final

import numpy as np
from numpy.typing import NDArray

from cython_ext.restaurant import Processes

@final
class Dishes:
    """There is a menu for each n-gram."""

    @property
    def tokens(self) -> int: ...
    @property
    def topics(self) -> int: ...
    @property
    def unigrams(self) -> int: ...
    @property
    def menu_count(self) -> int: ...
    def __init__(
        self,
        processes: Processes,
        grams: NDArray[np.int32],  # [token, context length], -1 before the run's start
        starts: NDArray[np.int64],  # [context length + 1]: the first n-gram of each length
        base: NDArray[np.float64],  # [unigram]
        # Some dishes' menus and topics, and [dish, (customers, tables, followers, their tables)].
        parts: list[tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]],
        totals: NDArray[np.float64],  # [topic, (customers, tables)]
        untied: bool = False,
    ) -> None: ...
    def export(
        self,
    ) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
        """All dishes as one part, and the totals, as they now stand."""
