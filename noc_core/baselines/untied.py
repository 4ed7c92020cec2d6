"""The sampler of models whose linked words draw topics of their own."""

import numpy as np

from cython_ext.dishes import Dishes
from cython_ext.untied import UntiedSampler
from noc_core.arrays import Array
from noc_core.baselines.extra_counts import ExtraCounts
from noc_core.baselines.segments import Segments
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.model.parameters import Parameters


class UntiedSweeps:
    """Gives the kernel the prior of each mix: that of a whole document, or of a segment's segment topic."""

    def __init__(
        self,
        documents: EncodedDocuments,
        parameters: Parameters,
        dishes: Dishes,
        topics: Array,
        links: Array,
        switches: Array | None,
        extras: ExtraCounts,
    ) -> None:
        known = parameters.segment_topics()
        self._topics, self._segments = topics, Segments(documents, known) if known else None
        starts = self._segments.starts if self._segments else documents.token_starts()
        by_topic = extras.topic_switches()
        self._kernel = UntiedSampler(
            parameters.kind, dishes, starts, topics, links, switches, by_topic, extras.bigram_prior
        )
        if known:
            self._priors = known.priors()
        else:
            below = np.where(parameters.tree.parents == 0, parameters.weights, 0)
            self._priors = parameters.hyper.choice_concentrations[0] * below[None]
        self._chosen = np.zeros(len(starts) - 1, np.int32)

    def sweep(self, seed: int) -> tuple[int, int]:
        if self._segments:
            own_seed = seed ^ 2**63  # half of the generator's period away from the kernel's numbers
            self._chosen, _ = self._segments.draw(self._topics, own_seed)
        return self._kernel.sweep(seed, self._priors, self._chosen)
