from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class TopicSwitches:
    """A word here is one of the shard's unigrams."""

    def __init__(
        self,
        token_words: NDArray[np.int32],  # [token]
        word_count: int,
        topic_count: int,
        words: NDArray[np.int32],  # [switch], as is the next
        topics: NDArray[np.int32],
        counts: NDArray[np.int32],  # [switch, (ended, went on)]
    ) -> None: ...
