from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class TopicPrior:
    def __init__(
        self,
        parents: NDArray[np.integer],  # [topic], breadth first
        priors: NDArray[np.float32],  # [topic, (beta pi, delta 1, delta 2, beta)]
    ) -> None: ...
    def __len__(self) -> int: ...
    def mixes(self, draws: NDArray[np.float32]) -> NDArray[np.float32]:
        """Turns draws into mixes. Both are [document, topic]."""
    def sparse_mixes(
        self,
        starts: NDArray[np.int64],  # this and the next two are the arrays of `Draws`
        topics: NDArray[np.uint16],
        draws: NDArray[np.float32],
        kept: NDArray[np.uint8],  # [topic]: whether it is always listed; if so, its ancestors must be too
        least: float,
        descends: bool,  # if not, every topic is weighed, which changes only the rounding
    ) -> NDArray[np.void]:
        """Lists a `document`, a `topic`, its `own` weight, and what its unlisted subtrees have `handed` it.

        A subtree is unlisted if it has no draws and weighs less than `least`. No draws at all give no rows.
        """
