"""Each document's expected draws of the few topics that it uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cython_ext.topic_prior import TopicPrior
from noc_core.arrays import Array, ranges, starts_of

if TYPE_CHECKING:  # a search with an index does without it
    from scipy import sparse

MOST_CELLS = 1 << 20  # weights that are worked on at once


@dataclass(frozen=True)
class Draws:
    starts: Array  # [document + 1]: its first entry
    topics: Array  # [entry]
    values: Array  # [entry]

    @classmethod
    def of(cls, matrix: "sparse.csr_matrix") -> "Draws":
        rows = matrix.sorted_indices()
        return cls(rows.indptr.astype(np.int64), rows.indices.astype(np.uint16), rows.data.astype(np.float32))

    @classmethod
    def concatenate(cls, parts: Sequence["Draws"]) -> "Draws":
        return cls(
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.topics for part in parts]),
            np.concatenate([part.values for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def select(self, documents: Array) -> "Draws":
        lengths = self.starts[documents + 1] - self.starts[documents]
        entries = ranges(self.starts[documents], lengths)
        return Draws(starts_of(lengths), self.topics[entries], self.values[entries])

    def pieces(self, width: int) -> Iterator[Array]:
        """Yields the documents' numbers, so few at a time that each may have `width` weights."""
        step = max(MOST_CELLS // width, 1)
        return (np.arange(first, min(first + step, len(self))) for first in range(0, len(self), step))

    def dense(self, topics: int) -> Array:
        found = np.zeros((len(self), topics), np.float32)
        found[np.repeat(np.arange(len(self)), np.diff(self.starts)), self.topics] = self.values
        return found

    def whole_mixes(self, prior: TopicPrior) -> Iterator[Array]:
        """Yields the weights of all topics, for a few documents at a time: [document, topic]."""
        for documents in self.pieces(len(prior)):
            yield prior.mixes(self.select(documents).dense(len(prior)))
