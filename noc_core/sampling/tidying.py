"""Gives the finished tree an honest shape, whatever the last sweeps did to it."""

from dataclasses import replace

import numpy as np

from noc_core.arrays import Array
from noc_core.model.parameters import Parameters
from noc_core.tree import Tree


def tidy(parameters: Parameters, sizes: Array, keep_first_level: bool) -> tuple[Parameters, Array]:
    """Drops empty subtrees, joins an only child to its parent, and puts larger siblings first.

    It also returns each topic's new number.
    """
    tree = parameters.tree
    held, first_level = tree.subtree_sums(sizes), tree.parents == 0
    kept = (held > 0) | (first_level & keep_first_level)
    children = np.bincount(tree.parents[1:][kept[1:]], minlength=len(tree))
    only = kept & (children[tree.parents] == 1) & (tree.parents >= 0)
    if keep_first_level or parameters.kind.flat:
        only &= ~first_level
    targets = np.arange(len(tree))
    for topic in np.flatnonzero(only):
        targets[topic] = targets[tree.parents[topic]]
    kept &= ~only
    tidied, new_numbers = Tree.arrange(np.append([-1], targets[tree.parents[1:]]), kept, -held)
    weights = np.zeros(len(tidied))
    weights[new_numbers[kept]] = parameters.weights[kept]
    weights = tidied.shares_among_siblings(weights)
    return replace(parameters, tree=tidied, weights=weights), new_numbers[targets]
