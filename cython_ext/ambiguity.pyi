import numpy as np
from numpy.typing import NDArray

from cython_ext.sweep import Sampler

def measure_ambiguity(sampler: Sampler, stride: int) -> NDArray[np.float64]:
    """[topic, its earlier sibling's place in the family], from one token in `stride`.

    A topic's own place stands for its parent.
    """
