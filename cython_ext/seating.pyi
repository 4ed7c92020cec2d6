import numpy as np
from numpy.typing import NDArray

from cython_ext.restaurant import Processes

def seat_topics(
    processes: Processes,
    topic: NDArray[np.int64],
    prefix: NDArray[np.int64],
    suffix: NDArray[np.int64],
    length: NDArray[np.int64],
    direct: NDArray[np.int64],
    base: NDArray[np.float64],
    seeds: NDArray[np.uint64],
    passes: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """`seeds` is [topic], and the other arrays are [row]. `direct` leaves out tokens with a longer context.

    Returns customers [row], tables [row], and the powers of (1 - discount) [context length].
    """
