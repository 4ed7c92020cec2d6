"""Fits the start to a sample, by hierarchical k-means (docs/models.md, "The start")."""

import warnings
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.special import entr
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.seeding import SEED_WORDS, choose_seeds
from noc_core.models.start import Embedding, Seeds, Start, term_frequencies, unit_rows
from noc_core.models.tree import Tree

COLUMNS = 10_000
DIMENSIONS = 100
BRANCH_DIMENSIONS = 50  # enough where k-means only finds the first level
FITTED_POINTS = 5000
SMALLEST_CLUSTER = 4  # documents, on average
CLEAR_GAP = 2.0  # how many times more alike a clear group's members are than two groups
NOISE_SIMILARITY = 0.03
# Past this share of the documents, or this many times an even share, a gap only sets outliers apart.
LARGEST_GROUP, UNEVEN = 0.7, 2.5


def starting_size(tokens: int) -> int:
    """More topics than the corpus is likely to bear out: merging is easier than birth."""
    return max(4, round(0.33 * tokens**0.5))


def fit_start(sample: EncodedDocuments, vocabulary_size: int, topics: int, depth: int, seed: int) -> Start:
    """A tree of at most `topics` topics."""
    # With one thread the sums, and so the clusters, do not depend on the number of cores.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct documents than clusters
        frequencies = term_frequencies(sample, vocabulary_size)
        embedding = _fit_embedding(frequencies, BRANCH_DIMENSIONS if depth == 3 else DIMENSIONS, seed)
        points = embedding.of(frequencies)

        parents, centroids, cluster_topics = [-1], [np.zeros((0, points.shape[1]), np.float32)], []
        seeded: list[int] = []
        seeds = [(np.zeros((0, SEED_WORDS), np.int64), np.zeros((0, SEED_WORDS), np.float32))]
        queue = [(0, np.arange(len(points)), topics - 1, depth - 1)]
        for parent, members, room, levels_left in queue:
            wanted = (
                min(round(room ** (1 / levels_left)), len(members) // SMALLEST_CLUSTER) if levels_left else 0
            )
            if wanted < 2:
                continue
            if parent and levels_left == 1:
                seeds.append(choose_seeds(frequencies[members], wanted))
                seeded += range(len(parents), len(parents) + wanted)
                parents += [parent] * wanted
                continue
            clusters, centres, groups = _divide(
                points[members], frequencies[members], wanted, room, levels_left, seed
            )
            centroids.append(centres)
            cluster_topics += (len(parents) + groups).tolist()
            for group in range(groups.max() + 1):
                inside = members[groups[clusters] == group]
                share = (room - groups.max() - 1) * len(inside) // len(members)
                queue.append((len(parents), inside, share, levels_left - 1))
                parents.append(parent)
    return Start(
        Tree(np.array(parents)),
        embedding,
        np.concatenate(centroids),
        np.array(cluster_topics, np.int64),
        Seeds(np.array(seeded, np.int64), *map(np.concatenate, zip(*seeds, strict=True))),
    )


def fit_flat_start(sample: EncodedDocuments, vocabulary_size: int, topics: int, seed: int) -> Start:
    """Exactly that many topics under an empty root, whether or not the sample has a cluster for each."""
    start = fit_start(sample, vocabulary_size, topics + 1, 2, seed)
    return replace(start, tree=Tree(np.append(-1, np.zeros(topics, np.int64))), flat=True)


def _fit_embedding(frequencies: sparse.csr_matrix, dimensions: int, seed: int) -> Embedding:
    documents = frequencies.getnnz(axis=0)
    words = np.argsort(-documents, kind="stable")[: min(COLUMNS, np.count_nonzero(documents))]
    rarity = np.log((frequencies.shape[0] + 1) / documents[words]).astype(np.float32)
    weighted = normalize(frequencies[:, words] @ sparse.diags(rarity))
    *_, directions = randomized_svd(weighted, min(dimensions, *weighted.shape), n_iter=2, random_state=seed)
    return Embedding(words, directions.T * rarity[:, None])


def _divide(
    points: Array, frequencies: sparse.csr_matrix, wanted: int, room: int, levels_left: int, seed: int
) -> tuple[Array, Array, Array]:
    """Each point's cluster, the centroids, and each cluster's group. A group becomes a child."""
    if levels_left > 1:
        clusters, centres = _k_means(points, min(3 * wanted, room, len(points) // SMALLEST_CLUSTER), 1, seed)
        groups = _clear_groups(frequencies, clusters)
        if groups is not None:
            return clusters, centres, groups
    clusters, centres = _k_means(points, wanted, 3 if levels_left > 1 else 1, seed)
    return clusters, centres, np.arange(len(centres))


def _k_means(points: Array, wanted: int, tries: int, seed: int) -> tuple[Array, Array]:
    some = np.random.default_rng(seed).permutation(len(points))[: max(FITTED_POINTS, 50 * wanted)]
    fitted = KMeans(wanted, n_init=tries, max_iter=30, random_state=seed).fit(points[some])
    used, clusters = np.unique(fitted.predict(points), return_inverse=True)
    return clusters, fitted.cluster_centers_[used]


def _clear_groups(frequencies: sparse.csr_matrix, clusters: Array) -> Array | None:
    """The coarsest grouping of the clusters that their words make plain, if there is one."""
    count = clusters.max() + 1
    if count < 3:
        return None
    membership = sparse.csr_matrix((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    shares = normalize((membership @ frequencies)[:, frequencies.getnnz(axis=0) > 0].toarray(), "l1")
    # A word that all clusters use alike belongs to the parent, and says nothing of who is whose sibling.
    unevenness = np.log(count) - entr(normalize(shares, "l1", axis=0)).sum(axis=0)
    profiles = unit_rows(np.sqrt(shares) * unevenness)
    distances = (1 - profiles @ profiles.T).clip(0)[np.triu_indices(count, 1)]
    linkage = hierarchy.linkage(distances, "average")
    similarity = 1 - linkage[:, 2]
    for last in np.flatnonzero(similarity[:-1] > CLEAR_GAP * (similarity[1:] + NOISE_SIMILARITY))[::-1]:
        groups = hierarchy.fcluster(linkage, linkage[last, 2], "distance") - 1
        if np.bincount(groups[clusters]).max() <= min(LARGEST_GROUP, UNEVEN / (groups.max() + 1)) * len(
            clusters
        ):
            return groups
    return None
