"""NTSeg's segment topics, each a mix of topics (docs/models.md, "Segment topics")."""

from dataclasses import dataclass

import numpy as np

from cython_ext.segments import draw_segment_topics
from noc_core.arrays import Array, Tally, pair_keys, ranges, split_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.portable_math import draw_dirichlet, draw_gamma
from noc_core.randomness import kernel_seeds
from noc_core.sampling.slice_sampling import CONCENTRATION_MEAN, draw_concentration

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
        """Starts with one for each topic below the root, which it leans to."""
        count, below = min(topics - 1, MOST_SEGMENT_TOPICS), np.arange(topics) > 0
        own = below & (np.arange(topics) % count == np.arange(count)[:, None])
        weights = FIRST_FOCUS * own / own.sum(axis=1, keepdims=True) + (1 - FIRST_FOCUS) * below / below.sum()
        return cls(weights, 2.0, np.full(count, 1 / count), 0.5)

    def priors(self) -> Array:
        return self.concentration * self.weights

    def redrawn(
        self, tables: Tally, sizes: Tally, draws: Tally, changes: Tally, random: np.random.Generator
    ) -> "SegmentTopics":
        """Draws from the posterior, given the sums of `Segments.statistics`."""
        counts = np.zeros(self.weights.shape)
        counts[split_keys(tables.keys)] = tables.values
        weights = draw_gamma(counts + CONCENTRATION_MEAN / self.weights.shape[1], random) + 1e-12
        weights[:, 0] = 0
        return SegmentTopics(
            weights / weights.sum(axis=1, keepdims=True),
            draw_concentration(self.concentration, int(counts.sum()), sizes, random),
            draw_dirichlet(draws.at(np.arange(len(weights))) + 1, random),
            draw_dirichlet(changes.at(np.arange(2)) + 1, random)[0],
        )


class Segments:
    def __init__(self, documents: EncodedDocuments, known: SegmentTopics) -> None:
        cut = documents.cut_documents(SEGMENT_TOKENS)
        self.known, self.starts = known, cut.token_starts()
        self.document_starts = np.searchsorted(cut.document_starts, documents.document_starts)

    def draw(self, topics: Array, seed: int) -> tuple[Array, Array]:
        """Draws each segment's segment topic, and whether it kept the one before, given tokens' topics."""
        known, priors = self.known, np.ascontiguousarray(self.known.priors().T)
        return draw_segment_topics(
            self.document_starts, self.starts, topics, priors, known.shares, known.keeping, seed
        )

    def statistics(self, topics: Array, random: np.random.Generator) -> dict[str, Tally]:
        """Returns the segments' fields of `DocumentStatistics`."""
        chosen, kept = self.draw(topics, kernel_seeds(random, 1)[0])
        sizes = np.diff(self.starts)
        draws = Tally.of(pair_keys(np.repeat(np.arange(len(sizes)), sizes), topics))
        owners, topics = (np.repeat(half, draws.values) for half in split_keys(draws.keys))
        priors = self.known.priors()[chosen[owners], topics]
        earlier = ranges(np.zeros_like(draws.values), draws.values)
        opened = random.random(len(priors)) * (priors + earlier) <= priors
        return {
            "segment_tables": Tally.of(pair_keys(chosen[owners], topics)[opened]),
            "segment_sizes": Tally.of(sizes),
            "segment_draws": Tally.of(chosen[kept == 0]),
            "segment_changes": Tally.of(np.delete(kept, self.document_starts[:-1]) == 0),
        }
