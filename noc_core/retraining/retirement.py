"""Drops topics that have outlived their documents. Sampling alone would fill them with odds and ends."""

from dataclasses import dataclass, replace

import numpy as np

from noc_core.analysis.tree_scores import topic_coherence
from noc_core.arrays import Array, Tally
from noc_core.models.counts import Seating
from noc_core.models.model import Model
from noc_core.models.tree import Tree
from noc_core.storage.schema import stored_as

WITHERED_SHARE = 0.8  # of the most tokens that the topic ever had


@stored_as("peaks")
@dataclass(frozen=True)
class Peaks:
    ids: Array
    tokens: Array  # the most that the topic has had in any version

    @classmethod
    def of(cls, model: Model, before: "Peaks | None") -> "Peaks":
        earlier = Tally.of(before.ids, before.tokens).at(model.ids) if before else 0
        return cls(model.ids, np.maximum(model.topic_sizes(), earlier))


def drop_withered(model: Model, peaks: Peaks) -> Model:
    """Without the leaves that have shrunk and whose top words meet less often than chance."""
    parameters, seating = model.parameters, model.seating
    withered = (model.topic_sizes() < WITHERED_SHARE * peaks.tokens) & (parameters.tree.child_counts() == 0)
    withered &= np.array([npmi or 0 for npmi in topic_coherence(model)]) < 0
    if model.settings.kind.fixed_size or withered[1:].all() or not withered[1:].any():
        return model
    tree, new_numbers = Tree.arrange(parameters.tree.parents, ~withered)
    rows = ~withered[seating.counts.ngrams.topics()]
    seating = Seating(seating.counts.select(rows), seating.customers[rows], seating.tables[rows])
    weights = tree.shares_among_siblings(parameters.weights[~withered])
    return replace(
        model,
        parameters=replace(parameters, tree=tree, weights=weights),
        seating=Seating.join([seating], new_numbers),
        ids=model.ids[~withered],
    )
