"""Gives a finished model a guide's topics, and hangs the leaves that belong to them there."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from noc_core.editing.draft import ROOT, Draft
from noc_core.editing.guide import Guide
from noc_core.editing.guide_assignment import sort_leaves
from noc_core.model.arrangement import DROPPED
from noc_core.tree_search.anchors import SeedWords

USUAL_DEPTH = 3  # that a guide may fill, however flat the learnt tree is


def follow_guide(
    draft: Draft, guide: Guide, seed_words: list[SeedWords], pins: Sequence[int], settled: Iterable[int] = ()
) -> None:
    """`pins` has the learnt leaf that each of the guide's topics began, if the chain was given the guide.

    The `settled` topics were sorted in an earlier version, and stay where they are unless the guide is new.
    """
    is_new, settled = draft.guide != guide.digest(), set(settled)
    sizes, holders = draft.sizes(), draft.owners.copy()
    topics = _place_topics(draft, guide, is_new)
    model, known = draft.model, dict[int, int]()
    leaves = [topic for topic in draft.topics if draft.has_words(topic) and not draft.children(topic)]
    places = {topic: place for place, topic in enumerate(topics)}
    movable = {leaf for leaf in leaves if not draft.topics[leaf].fixed and (is_new or leaf not in settled)}
    for leaf in set(leaves).difference(movable):
        known[leaf] = next((places[above] for above in draft.path(leaf) if above in places), -1)
    known |= {draft.owners[leaf]: place for place, leaf in enumerate(pins) if leaf >= 0}
    documents = draft.sums(sparse.csr_matrix(model.usage.documents[:, None]), leaves).toarray().ravel()
    given = np.array([known.get(leaf, -1) for leaf in leaves], np.int64)
    sorted_into = sort_leaves(draft.sums(model.word_documents(), leaves), documents, seed_words, given)
    homes = {
        leaf: topics[place]
        for leaf, place in zip(leaves, sorted_into.tolist(), strict=True)
        if leaf in movable and place >= 0
    }
    newcomers = Counter(homes.values())
    depth = model.settings.depth or max(model.parameters.tree.levels().max() + 1, USUAL_DEPTH)

    def takes_in(topic: int) -> bool:
        """A leaf is the topic itself if it is the only one, or if --depth has no room below."""
        if topic == DROPPED or draft.topics[topic].merged:
            return True
        alone = newcomers[topic] == 1 and not draft.has_words(topic) and not draft.children(topic)
        return alone or len(list(draft.path(topic))) + 1 >= depth

    successors = {leaf: home for leaf, home in homes.items() if takes_in(home)}
    draft.rehang({leaf: home for leaf, home in homes.items() if leaf not in successors}, successors)
    for topic in set(successors.values()) - {DROPPED}:
        draft.topics[topic].merged |= len(list(draft.path(topic))) + 1 >= depth
    _hand_ids_on(draft, {old: size for old, size in sizes.items() if old in settled}, holders)


def _hand_ids_on(draft: Draft, old_sizes: dict[int, int], old_owners: list[int]) -> None:
    """A new topic that is mostly one of the last version takes its id, so that its history goes on."""
    sizes = draft.sizes()
    for old, new in dict(zip(old_owners, draft.owners, strict=True)).items():
        is_replaced = old not in draft.topics and new in draft.topics and new not in old_sizes
        if is_replaced and old_sizes.get(old, 0) > sizes[new] / 2:
            draft.renumber(new, old)


def _place_topics(draft: Draft, guide: Guide, is_new: bool) -> list[int]:
    """Their ids. The user's edits to one hold, but a changed guide has the last word on places."""
    ids = {"": ROOT}
    for wanted in guide.topics:
        parent = ROOT if ids[wanted.parent] == DROPPED else ids[wanted.parent]
        named = (topic for topic, shown in draft.topics.items() if shown.name == wanted.name)
        topic = draft.guided.get(wanted.name) or next(named, None) or draft.add(parent, wanted.name)
        if is_new and topic != DROPPED and topic not in draft.path(parent):
            draft.hang(topic, parent)
        ids[wanted.name] = topic
    del ids[""]
    draft.guided, draft.guide = ids, guide.digest()
    return list(ids.values())
