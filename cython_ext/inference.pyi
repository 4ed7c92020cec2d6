import numpy as np
from numpy.typing import NDArray

from cython_ext.sweep import Sampler

def fit_mixes(
    sampler: Sampler,
    token_ends: NDArray[np.int64],  # [document]: the end of the runs to use
    seeds: NDArray[np.uint64],  # [document]
    chains: int,
    burn_in: int,
    samples: int,
) -> NDArray[np.float64]:
    """[document, topic]: the posterior mean of theta."""
