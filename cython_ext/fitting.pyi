from typing import final

import numpy as np
from numpy.typing import NDArray

from cython_ext.topic_prior import TopicPrior
from noc_core.inference.subtrees import Subtrees
from noc_core.model.kinds import ModelKind

@final
class Text:
    """Tokens, with what the model knows of their n-grams. For one thread at a time."""

    def __init__(
        self,
        kind: ModelKind,
        grams: NDArray[np.int32],  # [token, context length]: the n-gram that ends there, or -1
        menus: NDArray[np.int64],  # [n-gram + 1]: its first dish
        dish_topics: NDArray[np.uint16],  # sorted within each menu
        weights: NDArray[np.float32],  # [(own, backoff, carry), dish]: see `Predictor`
        # [n-gram, 2]: for a word, G0 and the chance that a phrase goes on; for a bigram, that of its buddy
        shared: NDArray[np.float32],
        floors: NDArray[np.float32],  # [topic]: the weight of G0
    ) -> None: ...
    def probabilities(self, mixes: NDArray[np.float32], first: int, end: int) -> NDArray[np.float64]:
        """Weighs each token given its run so far, by the forward algorithm: [mix, token]."""

@final
class Fitter:
    def __init__(self, text: Text, prior: TopicPrior) -> None: ...
    def descend_by(
        self, subtrees: Subtrees, words: NDArray[np.int32], most_listed: int, most_opened: int
    ) -> None:
        """From now on, fits each window only to the topics that a descent of the tree finds for it."""
    def start_from(
        self, starts: NDArray[np.int64], topics: NDArray[np.uint16], draws: NDArray[np.float32]
    ) -> None:
        """From now on, each document has these draws before its first word."""
    def fit(
        self,
        starts: NDArray[np.int64],  # [document], in tokens, as are the ends
        ends: NDArray[np.int64],
        decode: bool = False,
        seed: int | None = None,
    ) -> tuple[
        tuple[NDArray[np.int64], NDArray[np.uint16], NDArray[np.float32]],
        NDArray[np.int32],
        NDArray[np.uint8],
    ]:
        """Returns `Draws` as arrays. `decode` adds the best topics and links, or with a seed draws them."""
