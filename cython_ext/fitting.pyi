from typing import final

import numpy as np
from numpy.typing import NDArray

from noc_core.model.kinds import ModelKind

@final
class TopicPrior:
    def __init__(
        self,
        parents: NDArray[np.integer],  # [topic], breadth first
        priors: NDArray[np.float32],  # [topic, (beta pi, delta 1, delta 2, beta)]
    ) -> None: ...
    def mixes(self, draws: NDArray[np.float32]) -> NDArray[np.float32]:
        """Turns draws into mixes. Both are [document, topic]."""

@final
class Text:
    """Tokens, with what the model knows of their n-grams. For one thread at a time."""

    def __init__(
        self,
        kind: ModelKind,
        grams: NDArray[np.int32],  # [token, context length]: the n-gram that ends there, or -1
        menus: NDArray[np.int64],  # [n-gram + 1]: its first dish
        dish_topics: NDArray[np.uint16],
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
    def fit(
        self,
        starts: NDArray[np.int64],  # [document], in tokens, as are the ends
        ends: NDArray[np.int64],
        decode: bool = False,
        seed: int | None = None,
    ) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.uint8]]:
        """Returns the expected draws. `decode` adds the best topics and links, or with a seed draws them."""
