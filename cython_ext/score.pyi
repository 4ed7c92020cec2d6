from typing import final

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

@final
class Scorer:
    """For one thread at a time."""

    def __init__(
        self,
        bags: sparse.csr_matrix,  # [bag, feature], int32
        members: NDArray[np.int32],  # [bag]: how many it stands for
        base: NDArray[np.float64],  # [feature]
        concentration: float,
        new_group_log_prior: float,  # the log weight of one more group
    ) -> None: ...
    @property
    def bag_count(self) -> int: ...
    @property
    def feature_count(self) -> int: ...
    def score(self, bags: NDArray[np.int32]) -> float:
        """Of those bags as one group."""

    def divide(self, bags: NDArray[np.int32], passes: int, seed: int) -> NDArray[np.bool]:
        """Each bag's side. The first two are the anchors, and all must have counts of 1."""
