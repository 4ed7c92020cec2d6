"""Seeds leaves from tight groups of documents (docs/models.md, "The start").

K-means must put every document somewhere, and its clusters of leftovers stay grab bags for good.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from noc_core.arrays import Array, pair_keys, split_keys

CANDIDATES = 10  # for each seed
NEIGHBOURS = 1 / 3  # of the documents that a leaf would get if they were shared out evenly
SEED_WORDS = 100
MOST_MEMBERS = 3000


def choose_seeds(frequencies: sparse.csr_matrix, wanted: int) -> tuple[Array, Array]:
    """[seed, rank]: the words that score a document's term frequencies, and their weights."""
    frequencies = frequencies[_spread(frequencies.shape[0], max(MOST_MEMBERS, CANDIDATES * wanted))]
    documents = frequencies.getnnz(axis=0)
    words = np.flatnonzero(documents)
    # Within the parent, so that the parent's own words count for little.
    rarity = np.log((frequencies.shape[0] + 1) / documents[words]).astype(np.float32)
    points = normalize(frequencies[:, words] @ sparse.diags(rarity * (documents[words] > 1)))
    by_word = points.T.tocsr()

    closeness = (points[_spread(points.shape[0], CANDIDATES * wanted)] @ by_word).toarray()
    size = max(2, round(NEIGHBOURS * points.shape[0] / wanted))
    nearest = _largest(closeness, size)
    groups = sparse.csr_matrix(
        (np.ones(nearest.size, np.float32), nearest.ravel(), np.arange(0, nearest.size + 1, size)),
        closeness.shape,
    )
    centres = normalize(groups @ points)
    # Squared, or broad groups that fit every document a little would win.
    chosen = centres[_cover((centres @ by_word).toarray() ** 2, wanted)].toarray()
    top = _largest(chosen, SEED_WORDS)
    weights = np.take_along_axis(chosen, top, axis=1)
    weights *= rarity[top] / np.sqrt((weights**2).sum(axis=1, keepdims=True)).clip(1e-12)
    padding = ((0, 0), (0, SEED_WORDS - top.shape[1]))
    return np.pad(words[top], padding), np.pad(weights, padding)


def _cover(fits: Array, wanted: int) -> list[int]:
    """Greedily, the rows that raise the columns' best fits the most."""
    best, chosen = np.zeros(fits.shape[1], fits.dtype), []
    for _ in range(wanted):
        chosen.append(int(np.maximum(fits, best).sum(axis=1, dtype=np.float64).argmax()))
        best = np.maximum(best, fits[chosen[-1]])
    return chosen


def _largest(values: Array, count: int) -> Array:
    """The columns of each row's largest values, which are float32 and not negative."""
    # With its column, each value is distinct, so the result does not depend on how NumPy sorts here.
    keys = pair_keys(values.view(np.int32), np.arange(values.shape[1]))
    skipped = max(0, values.shape[1] - count)
    return split_keys(np.sort(np.partition(keys, skipped, axis=1)[:, skipped:], axis=1))[1]


def _spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
