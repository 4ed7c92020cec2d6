from collections import Counter

import numpy as np
from kernels import FIVE

from cython_ext.urns import count_draws
from noc_core.tree import Tree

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
