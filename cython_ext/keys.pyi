import numpy as np
from numpy.typing import NDArray

def group_keys(keys: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The distinct keys in order, and each key's place among them."""

def find_keys(keys: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.int64]:
    """The index of each wanted key among the sorted `keys`, or -1."""

def count_in_rows(
    columns: NDArray[np.int32], starts: NDArray[np.int64], width: int
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """The arrays of a CSR matrix. A row lists its columns in the order in which they first come."""
