"""NTSeg's segment topics, each a mix of topics (docs/models.md, "Segment topics")."""

from dataclasses import dataclass

import numpy as np

from cython_ext.segments import draw_segment_topics
from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments

SEGMENT_TOKENS = 25  # about a long sentence, without its stop words
MOST_SEGMENT_TOPICS = 400
FIRST_FOCUS = 0.5  # of a segment topic's weight, on the topics that it starts from


@dataclass(frozen=True)
class SegmentTopics:
    weights: Array  # [segment topic, topic]; each row sums to one
    concentration: float  # of a segment's mix around that row
    shares: Array  # [segment topic]
    keeping: float  # the chance that a segment keeps the segment topic before it

    @classmethod
    def initial(cls, topics: int) -> "SegmentTopics":
        """One for each topic below the root, which it leans to."""
        count, below = min(topics - 1, MOST_SEGMENT_TOPICS), np.arange(topics) > 0
        own = below & (np.arange(topics) % count == np.arange(count)[:, None])
        weights = FIRST_FOCUS * own / own.sum(axis=1, keepdims=True) + (1 - FIRST_FOCUS) * below / below.sum()
        return cls(weights, 2.0, np.full(count, 1 / count), 0.5)

    def priors(self) -> Array:
        return self.concentration * self.weights


class Segments:
    def __init__(self, documents: EncodedDocuments) -> None:
        cut = documents.cut_documents(SEGMENT_TOKENS)
        self.starts = cut.token_starts()
        self.document_starts = np.searchsorted(cut.document_starts, documents.document_starts)

    def draw(self, known: SegmentTopics, topics: Array, seed: int) -> tuple[Array, Array]:
        """[segment]: its segment topic, and whether it kept the one before. `topics` are the tokens'."""
        priors = np.ascontiguousarray(known.priors().T)
        return draw_segment_topics(
            self.document_starts, self.starts, topics, priors, known.shares, known.keeping, seed
        )
