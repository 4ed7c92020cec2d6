"""Sets the product's groupings up from lists of features, and compares them with the exact score."""

from collections import Counter

import numpy as np
from reference.groups import grouping_score, partitions
from scipy import sparse

from cython_ext.mixture import Mixture
from cython_ext.score import Scorer
from noc_core.tree_search.grouping import Grouping, Prior

FEATURES = 40
BASE = np.arange(FEATURES, 0, -1) / (FEATURES * (FEATURES + 1) // 2)
CONCENTRATION, OPENING = 4, -1
PRIOR = BASE, CONCENTRATION, OPENING
FIVE_BAGS = [[0, 1, 20], [0, 20, 21], [1, 2, 30], [2, 30], [0, 3, 21, 30]]
CHAIN_LIMIT = 0.03  # in total variation; the pass is an approximation


def matrix_of(bags):
    return sparse.csr_matrix([np.bincount(bag, minlength=FEATURES) for bag in bags], dtype=np.int32)


def grouping_of(bags, groups, summed=(), seed=0):
    """`summed` lists the bags of each group's fixed part."""
    matrix = matrix_of([*bags, *(np.concatenate(part) for part in summed)])
    members = np.array([1] * len(bags) + [len(part) for part in summed])
    return Grouping(matrix, members, len(bags), np.array(groups), Prior(*PRIOR), np.random.default_rng(seed))


def canonical(groups):
    numbers = {}
    return tuple(numbers.setdefault(group, len(numbers)) for group in groups)


def chain_distance(draws=20_000):
    """Between the partitions that passes visit, and the enumerated posterior."""
    weights = {groups: np.exp(grouping_score(FIVE_BAGS, groups, *PRIOR)) for groups in partitions(5)}
    matrix, order, seen = matrix_of(FIVE_BAGS), np.arange(5, dtype=np.int32), Counter()
    scorer, holders, groups = Scorer(matrix, np.ones(5, np.int32), *PRIOR), matrix.getnnz(axis=0), order
    for seed in np.random.default_rng(0).integers(2**63, size=draws).tolist():
        mixture = Mixture(scorer, groups, holders, 6)
        mixture.reassign(order, 1, False, seed)
        groups = mixture.groups
        seen[canonical(groups.tolist())] += 1
    return (
        sum(abs(seen[each] / draws - weight / sum(weights.values())) for each, weight in weights.items()) / 2
    )
