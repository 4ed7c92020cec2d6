import numpy as np
from numpy.typing import NDArray

from cython_ext.sweep import Sampler

def score_tokens(sampler: Sampler, mixes: NDArray[np.float64]) -> NDArray[np.float64]:
    """[token]: its probability given the run so far, by the forward algorithm."""

def decode_tokens(sampler: Sampler, mixes: NDArray[np.float64]) -> None:
    """Leaves each run's most probable topics and links in the sampler's assignments, by Viterbi's."""
