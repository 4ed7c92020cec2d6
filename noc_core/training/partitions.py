"""Into how many parts a job's sums are cut, so that each fits a reducer however large the corpus is."""

import math

import numpy as np

from noc_core.models.parameters import Parameters

PARTITION_TOKENS = 4_000_000
PARTITION_BYTES = 100_000_000  # of input, before its tokens are known


def word_partitions(tokens: int, least: int) -> int:
    """For sums that grow nearly as the corpus does."""
    return max(least, math.ceil(tokens / PARTITION_TOKENS))


def topic_bounds(parameters: Parameters, tokens: int, least: int = 1) -> list[int]:
    """[partition + 1]: its first topic. The root has one to itself, and the others share the leaves evenly.

    A topic's n-grams grow more slowly than its tokens, and so does the number of partitions.
    """
    tree = parameters.tree
    shares = np.cumsum(tree.path_products(parameters.weights) * (tree.child_counts() == 0))
    parts = max(least, math.ceil(math.sqrt(tokens / 1e6)))
    cuts = np.searchsorted(shares, shares[-1] * np.arange(1, parts) / parts)
    return sorted({0, int(not parameters.kind.flat), *cuts.tolist(), len(tree)})
