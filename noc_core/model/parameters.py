"""What a sweep holds fixed (docs/models.md, "Symbols")."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cython_ext.restaurant import Processes
from noc_core.arrays import Array
from noc_core.baselines.segments import SegmentTopics
from noc_core.model.kinds import MODEL_KINDS, ModelKind
from noc_core.model.settings import Settings
from noc_core.tree import Tree


@dataclass(frozen=True)
class Hyperparameters:
    discounts: Array  # [context length]: d
    concentrations: Array  # [context length]: gamma
    tree_concentration: float  # alpha
    choice_concentrations: Array  # [level]: beta, for a document's choice among a topic's children
    stop_priors: Array  # [level, (stop, pass)]: delta
    switch_prior: Array  # [(end, go on)]: sigma

    @classmethod
    def initial(cls, settings: Settings) -> "Hyperparameters":
        lengths = np.arange(settings.ngram).clip(max=2)
        return cls(
            discounts=np.array([0.5, 0.75, 0.8])[lengths] * settings.kind.discounted,
            concentrations=np.array([100.0, 5.0, 2.0])[lengths],
            tree_concentration=3.0,
            choice_concentrations=np.full(settings.depth, 2.0),
            stop_priors=np.tile([0.0 if settings.kind.flat else 2.0, 6.0], (settings.depth, 1)),
            switch_prior=np.array([1.0, 1.0]),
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

    def segment_topics(self) -> SegmentTopics:
        return self.segments or SegmentTopics.initial(len(self.tree))

    def bigram_prior(self) -> float:
        """For one bigram, where they are apart."""
        return self.hyper.concentrations[1] / len(self.base) if self.kind.bigrams_apart else 0


@lru_cache(1)  # every shard of a task wants the same tables
def _processes(discounts: tuple[float, ...], concentrations: tuple[float, ...]) -> Processes:
    return Processes(np.array(discounts), np.array(concentrations))
