"""Carries documents' vectors from the files to the shards. Until then a key stands for each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array, pair_keys, ranges, starts_of
from noc_core.jobs.embed_phase import Spans
from noc_core.meaning.cache import VectorTable
from noc_core.meaning.spans import span_key, spans_of
from noc_core.meaning.vectors import Embeddings, as_vectors
from noc_core.reading.documents import Document
from noc_core.reading.vectors import check_dimensions


@dataclass(frozen=True)
class KeyedVectors:
    """Holds some documents' keys, and the vectors of some keys. A shard's parts have all of both."""

    keys: Array  # [span]
    counts: Array  # [document]: its spans
    table: VectorTable | None

    @classmethod
    def of_table(cls, table: VectorTable) -> "KeyedVectors":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), table)

    def select(self, documents: Array) -> "KeyedVectors":
        keys = self.keys[ranges(starts_of(self.counts)[documents], self.counts[documents])]
        return KeyedVectors(keys, self.counts[documents], self.table and self.table.only(keys))


def join_vectors(parts: Sequence[KeyedVectors], dimensions: int) -> Embeddings:
    nothing = VectorTable(np.zeros(0, np.int64), np.zeros((0, dimensions), np.int16))
    table = VectorTable.total([part.table or nothing for part in parts])
    keys, counts = (
        np.concatenate(each) for each in zip(*((part.keys, part.counts) for part in parts), strict=True)
    )
    return Embeddings(table.at(keys), starts_of(counts))


class ChunkMeaning:
    """Gathers the spans of a chunk's documents, or their own vectors."""

    def __init__(self, first: Document, embeds: bool) -> None:
        self.dimensions = 0 if first.vector is None else len(first.vector)
        self._embeds, self._spans, self._vectors = embeds, list[list[str]](), list[Array]()

    def watch(self, documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            if self._embeds:
                self._spans.append(spans_of(document))
            elif document.vector is not None:
                check_dimensions(document, self.dimensions)
                self._vectors.append(document.vector)
            yield document

    def take(self, kept: Array, chunk: int) -> tuple[KeyedVectors | None, Spans | None]:
        """Gives the keys of the `kept` documents, and their spans if those are yet to be embedded."""
        if self._vectors:
            vectors = as_vectors(np.array(self._vectors)[kept])
            keys = np.array([span_key(vector.tobytes()) for vector in vectors], np.int64)
            return KeyedVectors(keys, np.ones(len(kept), np.int64), VectorTable.of(keys, vectors)), None
        if not self._embeds:
            return None, None
        texts = [span for document in kept.tolist() for span in self._spans[document]]
        keys = np.array([span_key(text.encode()) for text in texts], np.int64)
        counts = np.array(list(map(len, self._spans)))[kept]
        places = pair_keys(chunk, np.repeat(np.arange(len(kept)), counts))
        return KeyedVectors(keys, counts, None), Spans(keys, texts, places)
