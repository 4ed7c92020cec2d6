from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class TopicMix:
    def __new__(
        cls,
        parents: NDArray[np.int64],
        weights: NDArray[np.float64],
        stop_priors: NDArray[np.float64],
        pass_priors: NDArray[np.float64],
        concentrations: NDArray[np.float64],
    ) -> TopicMix:
        """All are [topic], breadth first."""
