"""The sampler of models whose linked words draw topics of their own."""

import numpy as np

from cython_ext.dishes import Dishes
from cython_ext.switches import TopicSwitches
from cython_ext.untied import UntiedSampler
from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.parameters import Parameters
from noc_core.models.segments import Segments
from noc_core.randomness import Purpose, generator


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
        by_topic: TopicSwitches | None,
    ) -> None:
        self._parameters, self._topics = parameters, topics
        self._segments = Segments(documents) if parameters.kind.segmented else None
        self._starts = self._segments.starts if self._segments else documents.token_starts()
        self._kernel = UntiedSampler(
            parameters.kind,
            dishes,
            self._starts,
            topics,
            links,
            switches,
            by_topic,
            parameters.bigram_prior(),
        )

    def sweep(self, seed: int) -> tuple[int, int]:
        parameters = self._parameters
        if self._segments:
            known = parameters.segment_topics()
            chosen, _ = self._segments.draw(
                known, self._topics, int(generator(seed, 0, Purpose.SEGMENTS).integers(2**63))
            )
            return self._kernel.sweep(seed, known.priors(), chosen)
        priors = (
            parameters.hyper.choice_concentrations[0] * parameters.weights * (parameters.tree.parents == 0)
        )
        return self._kernel.sweep(seed, priors[None], np.zeros(len(self._starts) - 1, np.int32))
