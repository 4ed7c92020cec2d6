from collections import Counter
from math import lgamma

import numpy as np
import pytest
from kernels import FIVE

from cython_ext.urns import count_draws, pool_relatives
from noc_core.arrays import pair_keys
from noc_core.models.tree import Tree

TREE = Tree(np.array(FIVE[0]))


def test_draws_are_counted_along_their_paths():
    random = np.random.default_rng(0)
    topics, draws = random.integers(5, size=60, dtype=np.int32), random.integers(2, size=60, dtype=np.uint8)
    stopped, passed = Counter(), Counter()
    for token in np.flatnonzero(draws):
        stopped[token // 6, topics[token]] += 1
        passed.update((token // 6, above) for above in [[], [0], [0], [0, 1], [0, 1]][topics[token]])
    reached = stopped + passed

    def counted(prior):
        return count_draws(np.arange(0, 61, 6), topics, draws, TREE.parents, np.full(5, prior), 1)

    assert counted(1.0)[0].tolist() == [[*key, stopped[key], passed[key]] for key in sorted(reached)]
    # A tiny prior seats a document's draws at one table, and a huge one gives each its own.
    for topic in range(1, 5):
        sizes = [size for (_, other), size in reached.items() if other == topic]
        assert (counted(1e-12)[1][topic], counted(1e12)[1][topic]) == (len(sizes), sum(sizes))


def test_pooling_gains_are_ratios_of_gamma_functions():
    random = np.random.default_rng(0)
    counts = random.integers(1, 40, (30, 5)) * (random.random((30, 5)) < 0.6)
    firsts, seconds = TREE.relatives()
    pair_priors, row_priors = random.random(firsts.shape), random.random(30)
    gains = pool_relatives(
        pair_keys(*counts.nonzero()), counts[counts > 0], TREE.parents, pair_priors, row_priors
    )

    pairs = list(zip(firsts[firsts >= 0], seconds[firsts >= 0], strict=True))
    assert sorted(pairs) == [(0, 1), (0, 2), (1, 2), (1, 3), (1, 4), (3, 4)]
    assert not gains[firsts < 0].any()
    for pair, gain, prior in zip(pairs, gains[firsts >= 0], pair_priors[firsts >= 0], strict=True):
        assert gain == pytest.approx(
            sum(
                lgamma(weight + one + other) + lgamma(weight) - lgamma(weight + one) - lgamma(weight + other)
                for weight, (one, other) in zip(prior * row_priors, counts[:, pair], strict=True)
            )
        )
