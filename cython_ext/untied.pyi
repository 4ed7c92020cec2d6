from typing import final

import numpy as np
from numpy.typing import NDArray

from cython_ext.dishes import Dishes
from cython_ext.switches import TopicSwitches
from noc_core.model.kinds import ModelKind

@final
class UntiedSampler:
    """Changes its arguments in place. A segment is a stretch of tokens with one mix of topics."""

    def __init__(
        self,
        kind: ModelKind,
        dishes: Dishes,
        segment_starts: NDArray[np.int64],  # [segment + 1], in tokens
        topics: NDArray[np.int32],  # [token]
        links: NDArray[np.uint8],  # [token]
        switches: NDArray[np.float64] | None,  # [unigram, (ended, went on)]: the prior
        by_topic: TopicSwitches | None,
        bigram_prior: float,  # for one bigram, if they are apart
    ) -> None: ...
    def sweep(
        self,
        seed: int,
        priors: NDArray[np.float64],  # [row, topic]: of a mix
        chosen: NDArray[np.int32],  # [segment]: its row
    ) -> tuple[int, int]:
        """Draws every token anew, without the GIL. Returns the changes twice, since all are accepted."""
