"""The predictor of a model, which is built only once."""

from typing import TYPE_CHECKING

from noc_core.inference.predictor import Predictor

if TYPE_CHECKING:  # it loads SciPy, which a search that has an index does without
    from noc_core.model.model import Model


def predictor_of(model: "Model", prune: int = 1) -> Predictor:
    """Leaves out the n-grams that a topic has fewer than `prune` times."""
    if (Predictor, prune) not in model.derived:
        model.derived[Predictor, prune] = Predictor.of(model.parameters, model.seatings(), prune)
    return model.derived[Predictor, prune]
