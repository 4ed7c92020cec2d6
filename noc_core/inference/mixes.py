"""Documents' weights for the topics of a model's catalogue. A document without a word has none."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.inference.draws import Draws
from noc_core.inference.predictor import Predictor
from noc_core.topics.catalogue import Catalogue


def whole_mixes(catalogue: Catalogue, predictor: Predictor, draws: Draws) -> Iterator[Array]:
    """Yields the weights of all topics, for a few documents at a time: [document, topic]."""
    first = 0
    for learnt in draws.whole_mixes(predictor.prior()):
        mixes = learnt.astype(float)
        mixes /= mixes.sum(axis=1, keepdims=True)  # since the kernel has single precision
        mixes[np.diff(draws.starts[first : first + len(mixes) + 1]) == 0] = 0
        first += len(mixes)
        yield catalogue.mixes(mixes)


def heavy_mixes(catalogue: Catalogue, predictor: Predictor, draws: Draws, least: float) -> sparse.csr_matrix:
    """A subtree that has no draws, and weighs less than `least`, may hand its weight to its parent."""
    kept = catalogue.rearranged.view(np.uint8)
    shares = predictor.prior().sparse_mixes(
        draws.starts, draws.topics, draws.values, kept, least, predictor.is_large()
    )
    places = shares["document"], catalogue.shown_as[shares["topic"]]
    return sparse.csr_matrix((shares["own"] + shares["handed"], places), (len(draws), len(catalogue)))
