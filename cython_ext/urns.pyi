import numpy as np
from numpy.typing import NDArray

def count_draws(
    document_starts: NDArray[np.int64],  # [document + 1], in tokens
    topics: NDArray[np.int32],  # [token]
    draws: NDArray[np.uint8],  # [token]: whether it drew its topic
    parents: NDArray[np.int64],  # [topic]
    priors: NDArray[np.float64],  # [topic]: beta * pi
    seed: int,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Sorted rows of (document, topic, draws that stopped, draws that passed), and [topic]: its tables."""
