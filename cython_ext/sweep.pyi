from typing import final

import numpy as np
from numpy.typing import NDArray

from cython_ext.dishes import Dishes
from cython_ext.mix import TopicMix

LONGEST_RUN: int

@final
class Sampler:
    def __init__(
        self,
        dishes: Dishes,
        mix: TopicMix,
        document_starts: NDArray[np.int64],  # [document + 1], in runs
        run_starts: NDArray[np.int64],  # [run + 1], in tokens
        topics: NDArray[np.int32],  # [token], changed in place
        links: NDArray[np.uint8],  # [token], changed in place
        switches: NDArray[np.float64] | None,  # [unigram, (ended, went on)] with priors, changed in place
    ) -> None: ...
    def sweep(self, seed: int) -> tuple[int, int]:
        """Resamples every run once, without the GIL. Returns the proposals made and accepted."""
    def sweep_and_measure(self, seed: int) -> tuple[tuple[int, int], NDArray[np.float64]]:
        """Also returns the sums that ambiguity.pxd describes."""
