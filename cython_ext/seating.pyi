import numpy as np
from numpy.typing import NDArray

from cython_ext.restaurant import Processes

def seat_topics(
    processes: Processes,
    keys: NDArray[np.int64],  # this and the next as in `Ngrams`
    starts: NDArray[np.int64],
    suffixes: NDArray[np.int32],  # [row]
    direct: NDArray[np.int32],  # [row]: its tokens, without those that have a longer context
    base: NDArray[np.float64],  # [word]
    seeds: NDArray[np.uint64],  # [topic]
    passes: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """The dishes, the totals and the discount factors of a `Restaurants`."""
