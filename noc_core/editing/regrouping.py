"""Gathers a finished model's topics under a given number of themes."""

from collections import Counter

import numpy as np

from noc_core.editing.draft import ROOT, Draft
from noc_core.errors import InputError
from noc_core.randomness import Purpose, generator
from noc_core.tree_search.branches import grow_branches


def regroup(draft: Draft, themes: int) -> None:
    """Groups topics by the rule of `noc train --themes`. A named branch stays whole."""
    units, branches = list[int](), list[int]()
    for topic in (waiting := draft.children(ROOT)):
        children = [] if draft.topics[topic].name else draft.children(topic)
        (branches if children else units).append(topic)
        waiting += children
    if not 1 <= themes <= len(units):
        raise InputError(
            f"The model's topics make from 1 to {len(units)} themes, and not {themes}. "
            "Ask for fewer, or train again with --themes."
        )
    counts = draft.sums(draft.model.word_documents(), units).ceil().astype(np.int32)
    tree, leaves = grow_branches(
        counts, 3, themes, None, generator(draft.model.settings.seed, 0, Purpose.SEARCH)
    )
    groups = tree.ancestors_at(1)[leaves]
    held = {branch: set(draft.subtree(branch)).intersection(units) for branch in branches}
    sizes, theme_of = draft.sizes(), dict[int, int]()

    def size(members: set[int]) -> int:
        return sum(map(sizes.__getitem__, members))

    for group in np.unique(groups):
        members = {units[place] for place in np.flatnonzero(groups == group)}
        # A branch that is mostly this theme keeps its id.
        alike = (each for each in branches if size(held[each] & members) > size(held[each] | members) / 2)
        theme = min(members) if len(members) == 1 else next(alike, None) or draft.add(ROOT)
        theme_of |= dict.fromkeys(members | {theme}, theme)
    for topic, theme in theme_of.items():
        draft.topics[topic].parent = ROOT if topic == theme else theme
    for branch in set(branches).difference(theme_of):
        votes: Counter[int] = Counter()
        for unit in sorted(held[branch]):
            votes[theme_of[unit]] += sizes[unit]
        draft.absorb(branch, votes.most_common(1)[0][0])
    for theme in theme_of.values():
        draft.fix(theme)
    draft.themed = True
