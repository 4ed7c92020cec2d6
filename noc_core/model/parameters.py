"""What a sweep holds fixed (docs/models.md, "Symbols")."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from cython_ext.restaurant import Processes
from noc_core.arrays import Array
from noc_core.baselines.segments import SegmentTopics
from noc_core.model.kinds import MODEL_KINDS, ModelKind
from noc_core.model.settings import Settings
from noc_core.tree import Tree

PASS_PRIOR = 6.0  # delta 2, which is never learnt
# The rest are only where the chain starts. These two are by context length, and the last serves longer ones.
FIRST_DISCOUNTS = 0.5, 0.75, 0.8
FIRST_CONCENTRATIONS = 100.0, 5.0, 2.0
FIRST_TREE_CONCENTRATION = 3.0
FIRST_CHOICE_CONCENTRATION = 2.0
FIRST_STOP_PRIOR = 2.0
FIRST_SWITCH_PRIOR = 1.0, 1.0


@dataclass(frozen=True)
class Hyperparameters:
    discounts: Array  # [context length]: d
    concentrations: Array  # [context length]: gamma
    tree_concentration: float  # alpha
    choice_concentrations: Array  # [level]: beta, for a document's choice among a topic's children
    stop_priors: Array  # [level, (stop, pass)]: delta
    switch_prior: Array  # [(end, go on)]: sigma

    @classmethod
    def initial(cls, settings: Settings, levels: int) -> "Hyperparameters":
        kind, lengths = settings.kind, np.arange(settings.ngram).clip(max=len(FIRST_DISCOUNTS) - 1)
        return cls(
            discounts=np.array(FIRST_DISCOUNTS)[lengths] if kind.discounted else np.zeros(len(lengths)),
            concentrations=np.array(FIRST_CONCENTRATIONS)[lengths],
            tree_concentration=FIRST_TREE_CONCENTRATION,
            choice_concentrations=np.full(levels, FIRST_CHOICE_CONCENTRATION),
            stop_priors=np.tile([0.0 if kind.flat else FIRST_STOP_PRIOR, PASS_PRIOR], (levels, 1)),
            switch_prior=np.array(FIRST_SWITCH_PRIOR),
        )

    def for_levels(self, levels: int) -> "Hyperparameters":
        """A level that is new, or had no children until now, starts with the first values."""
        if (known := len(self.stop_priors)) >= levels:
            return self
        more = levels - known + 1
        return replace(
            self,
            choice_concentrations=np.append(
                self.choice_concentrations[:-1], [FIRST_CHOICE_CONCENTRATION] * more
            ),
            stop_priors=np.vstack([self.stop_priors[:-1], *[[FIRST_STOP_PRIOR, PASS_PRIOR]] * more]),
        )

    def processes(self) -> Processes:
        return _processes(tuple(self.discounts), tuple(self.concentrations))


@dataclass(frozen=True)
class Parameters:
    model: str  # the name of its kind
    tree: Tree
    weights: Array  # [topic]: pi, its share among its siblings
    base: Array  # [word]: G0
    switches: Array | None  # [word, (ended, went on)]: what phrases did after it, in a model with a switch
    hyper: Hyperparameters
    segments: SegmentTopics | None = None  # only while a segmented model trains, once they have been drawn

    @property
    def kind(self) -> ModelKind:
        return MODEL_KINDS[self.model]

    def with_tree(self, tree: Tree, weights: Array) -> "Parameters":
        hyper = self.hyper.for_levels(tree.levels().max() + 1)
        return replace(self, tree=tree, weights=weights, hyper=hyper, segments=None)

    def word_switches(self) -> Array:
        """Returns the counts of the switches that all topics share: [word, (ended, went on)]."""
        assert self.switches is not None
        return np.zeros_like(self.switches) if self.kind.switch_by_topic else self.switches

    def segment_topics(self) -> SegmentTopics | None:
        return (self.segments or SegmentTopics.initial(len(self.tree))) if self.kind.segmented else None

    def bigram_prior(self) -> float:
        """Returns the prior of one bigram, in a model whose bigrams are apart."""
        return self.hyper.concentrations[1] / len(self.base)


@lru_cache(1)  # every shard of a task wants the same tables
def _processes(discounts: tuple[float, ...], concentrations: tuple[float, ...]) -> Processes:
    return Processes(np.array(discounts), np.array(concentrations))
