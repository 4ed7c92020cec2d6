"""Gives every token its first topic, on the path of clusters that its document falls into."""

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

    def of(self, frequencies: sparse.csr_matrix) -> Array:
        return unit_rows(frequencies[:, self.words] @ self.projection)


@dataclass(frozen=True)
class Seeds:
    """Leaves that are known by a few weighted words."""

    topics: Array  # [seed]
    words: Array  # [seed, rank]
    weights: Array  # [seed, rank]

    def scores(self, seeds: Array, frequencies: sparse.csr_matrix) -> Array:
        """[document, one of those seeds]."""
        columns = np.repeat(np.arange(len(seeds)), self.words.shape[1])
        entries = self.weights[seeds].ravel(), (self.words[seeds].ravel(), columns)
        return (frequencies @ sparse.csr_matrix(entries, (frequencies.shape[1], len(seeds)))).toarray()


@dataclass(frozen=True)
class Start:
    tree: Tree
    embedding: Embedding
    centroids: Array  # [cluster, dimension]
    topics: Array  # [cluster]: its topic, which several clusters may share
    seeds: Seeds
    flat: bool = False  # whether the root takes no tokens

    def assign(
        self, documents: EncodedDocuments, vocabulary_size: int, random: np.random.Generator
    ) -> Assignments:
        frequencies = term_frequencies(documents, vocabulary_size)
        points = self.embedding.of(frequencies)
        paths = np.zeros(len(documents), np.int64)
        # Parents come before their children, so one pass takes each document all the way down.
        for parent in np.unique(self.tree.parents[self.topics]):
            clusters = np.flatnonzero(self.tree.parents[self.topics] == parent)
            members = np.flatnonzero(paths == parent)
            centroids = self.centroids[clusters]
            # einsum sums in one order on every node; BLAS does not.
            closeness = np.einsum("md,cd->mc", points[members], centroids) - (centroids**2).sum(axis=1) / 2
            paths[members] = self.topics[clusters[closeness.argmax(axis=1)]]
        for parent in np.unique(self.tree.parents[self.seeds.topics]):
            seeds = np.flatnonzero(self.tree.parents[self.seeds.topics] == parent)
            members = np.flatnonzero(paths == parent)
            scores = self.seeds.scores(seeds, frequencies[members])
            paths[members] = np.where(
                scores.any(axis=1), self.seeds.topics[seeds[scores.argmax(axis=1)]], parent
            )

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
