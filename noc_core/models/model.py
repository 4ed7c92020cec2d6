"""A trained model: all that its file holds."""

from dataclasses import dataclass

from noc_core.arrays import Array, Tally, sum_by
from noc_core.models.counts import Seating
from noc_core.models.parameters import Parameters
from noc_core.models.settings import Settings
from noc_core.storage.schema import stored_as


@stored_as("model")
@dataclass(frozen=True)
class Model:
    settings: Settings
    vocabulary: list[str]
    stop_words: list[str]
    parameters: Parameters
    seating: Seating
    ids: Array  # [topic]: the id that users see
    documents: int  # trained on
    cooccurrence: Tally  # (word, word) -> training documents with both, for pairs of top words
    sized_by_score: bool = True  # in format 1, a formula set the number of topics

    def topic_sizes(self) -> Array:
        topics, _, tokens = self.seating.counts.unigrams()
        return sum_by(topics, tokens, len(self.parameters.tree))
