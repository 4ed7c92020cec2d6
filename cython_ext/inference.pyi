import numpy as np
from numpy.typing import NDArray

from cython_ext.sweep import Sampler

def fit_mixes(
    sampler: Sampler,
    fitted_runs: NDArray[np.intp],  # [document]: how many of its first runs to use
    seeds: NDArray[np.uint64],  # [document]
    chains: int,
    burn_in: int,
    samples: int,
) -> NDArray[np.float64]:
    """[document, topic]: the posterior mean of theta."""

def score_tokens(sampler: Sampler, mixes: NDArray[np.float64]) -> NDArray[np.float64]:
    """[token]: its probability given the run so far, by the forward algorithm."""

def decode_tokens(sampler: Sampler, mixes: NDArray[np.float64]) -> None:
    """Leaves each run's most probable topics and links in the sampler's assignments."""
