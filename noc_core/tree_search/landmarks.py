"""Turns passages' vectors into features for the search (docs/meaning.md, "How it works")."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.matrices import largest_columns, sum_rows
from noc_core.meaning.centroids import VectorSums
from noc_core.meaning.vectors import as_vectors, nearest, sum_vectors

PASSAGES_PER_LANDMARK = 15
FEWEST_LANDMARKS, MOST_LANDMARKS = 24, 4000
FITTING_STEPS = 3
NEAR_LANDMARKS, NEAR_LEAVES = 6, 8  # of each passage


@dataclass(frozen=True)
class Landmarks:
    centre: Array  # the sample's mean vector, from which directions are taken
    points: Array  # [landmark, dimension]

    @classmethod
    def fit(cls, vectors: Array, random: np.random.Generator) -> "Landmarks":
        """Runs a few steps of spherical k-means."""
        centre = vectors.sum(axis=0, dtype=np.int64) / len(vectors)
        centred = as_vectors(vectors, centre)
        count = np.clip(len(vectors) // PASSAGES_PER_LANDMARK, FEWEST_LANDMARKS, MOST_LANDMARKS)
        points = centred[random.permutation(len(vectors))[:count]]
        points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]  # copies would all tie
        for _ in range(FITTING_STEPS):
            owners = largest_columns(nearest(centred, points, 1))
            points = as_vectors(sum_vectors(centred, owners, len(points)))
        return cls(centre, points)

    def features(self, vectors: Array) -> sparse.csr_matrix:
        """Marks [passage, landmark] for the nearest."""
        return _marks(as_vectors(vectors, self.centre), self.points, NEAR_LANDMARKS)


def leaf_neighbours(vectors: Array, leaves: Array, count: int) -> sparse.csr_matrix:
    """Counts each leaf's passages that lie near each leaf. Landmarks are too local to tell leaves' kin."""
    sums = VectorSums.of(vectors, leaves, count)
    centre = sums.centre()
    return sum_rows(_marks(as_vectors(vectors, centre), sums.centroids(centre), NEAR_LEAVES), leaves, count)


def _marks(vectors: Array, points: Array, count: int) -> sparse.csr_matrix:
    return nearest(vectors, points, count).sign().astype(np.int32)
