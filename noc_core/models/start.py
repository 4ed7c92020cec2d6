"""Gives every token its first topic, on the path of k-means clusters that its document falls into."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.sampler import Assignments
from noc_core.models.tree import Tree


@dataclass(frozen=True)
class Embedding:
    """Reduced tf-idf."""

    words: Array  # [column]
    projection: Array  # [column, dimension], with the idf folded in

    def of(self, documents: EncodedDocuments, vocabulary_size: int) -> Array:
        return unit_rows(term_frequencies(documents, vocabulary_size)[:, self.words] @ self.projection)


@dataclass(frozen=True)
class Start:
    tree: Tree
    embedding: Embedding
    centroids: Array  # [cluster, dimension]
    topics: Array  # [cluster]: its topic, which several clusters may share
    flat: bool = False  # whether the root takes no tokens

    def assign(
        self, documents: EncodedDocuments, vocabulary_size: int, random: np.random.Generator
    ) -> Assignments:
        points = self.embedding.of(documents, vocabulary_size)
        paths = np.zeros(len(documents), np.int64)
        # Parents come before their children, so one pass takes each document all the way down.
        for parent in np.unique(self.tree.parents[self.topics]):
            clusters = np.flatnonzero(self.tree.parents[self.topics] == parent)
            members = np.flatnonzero(paths == parent)
            centroids = self.centroids[clusters]
            # einsum sums in one order on every node; BLAS does not.
            closeness = np.einsum("md,cd->mc", points[members], centroids) - (centroids**2).sum(axis=1) / 2
            paths[members] = self.topics[clusters[closeness.argmax(axis=1)]]

        levels = self.tree.levels()
        ancestors = np.stack([self.tree.ancestors_at(level) for level in range(levels.max() + 1)])
        ends = paths[documents.document_of_token()]
        topics = ancestors[random.integers(levels[ends] + 1), ends].astype(np.int32)
        if self.flat:
            strays = np.flatnonzero(topics == 0)
            topics[strays] = random.integers(1, len(self.tree), len(strays))
        return Assignments(topics, shared_topic_links(documents, topics))


def shared_topic_links(documents: EncodedDocuments, topics: Array) -> Array:
    links = topics == np.roll(topics, 1)
    links[documents.run_starts[:-1]] = False
    return links.view(np.uint8)


def term_frequencies(documents: EncodedDocuments, vocabulary_size: int) -> sparse.csr_matrix:
    """[document, word]: 1 + the logarithm of the count."""
    ones = np.ones(len(documents.words), np.float32)
    matrix = sparse.csr_matrix(
        (ones, (documents.document_of_token(), documents.words)), (len(documents), vocabulary_size)
    )
    matrix.data = (1 + np.log(matrix.data, dtype=np.float64)).astype(np.float32)
    return matrix


def unit_rows(points: Array) -> Array:
    return points / np.maximum(np.sqrt((points**2).sum(axis=1, keepdims=True)), 1e-12)
