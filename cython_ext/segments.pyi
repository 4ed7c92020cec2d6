import numpy as np
from numpy.typing import NDArray

def draw_segment_topics(
    document_starts: NDArray[np.int64],  # [document + 1], in segments
    segment_starts: NDArray[np.int64],  # [segment + 1], in tokens
    topics: NDArray[np.int32],  # [token]
    priors: NDArray[np.float64],  # [topic, segment topic]; the columns have one sum
    shares: NDArray[np.float64],  # [segment topic]
    keeping: float,
    seed: int,
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """[segment]: its segment topic, and whether it kept that of the segment before."""
