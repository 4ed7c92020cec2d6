from typing import final

import numpy as np
from numpy.typing import NDArray

LONGEST_NGRAM: int

@final
class Processes:
    @property
    def order(self) -> int: ...
    def __init__(self, discounts: NDArray[np.float64], concentrations: NDArray[np.float64]) -> None:
        """Both are [context length]."""
    def chance_alone(self, length: int, customers: int, tables: int) -> float:
        """The probability that a given customer of such a dish has a table to itself."""
