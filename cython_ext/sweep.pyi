from typing import final

import numpy as np
from numpy.typing import NDArray

from cython_ext.dishes import Dishes
from cython_ext.mix import TopicMix
from cython_ext.switches import TopicSwitches
from noc_core.model.kinds import ModelKind

LONGEST_RUN: int

@final
class Sampler:
    """Changes its arguments in place. See switches.pxd for `switches` and the next three."""

    def __init__(
        self,
        kind: ModelKind,
        dishes: Dishes,
        mix: TopicMix,
        document_starts: NDArray[np.int64],  # [document + 1], in tokens
        topics: NDArray[np.int32],  # [token]
        links: NDArray[np.uint8],  # [token]
        switches: NDArray[np.float64] | None = None,  # [unigram, (ended, went on)]
        by_topic: TopicSwitches | None = None,
        buddies: NDArray[np.float64] | None = None,  # [n-gram]
        buddy_prior: float = 0,
        leaves: NDArray[np.int32] | None = None,  # [document]: the topic of its draws that belong to no token
        leaf_draws: int = 0,
    ) -> None: ...
    def sweep(self, seed: int) -> tuple[int, int]:
        """Offers every token a move, without the GIL. Returns the changes proposed and accepted."""
