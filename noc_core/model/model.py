"""A trained model: all that its file holds."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, sum_by
from noc_core.aspects.aspects import Aspects
from noc_core.matrices import matrix_of
from noc_core.meaning.centroids import Meaning
from noc_core.model.arrangement import Arrangement
from noc_core.model.counts import Seating
from noc_core.model.estimates import add_estimates
from noc_core.model.leaf_words import Calibration, LeafWords
from noc_core.model.parameters import Parameters
from noc_core.model.seed_use import SeedUse
from noc_core.model.settings import Settings
from noc_core.model.usage import WordUsage
from noc_core.phrases.table import PhraseTable
from noc_core.storage.blocks import pack, unpack
from noc_core.storage.encoding import Sections
from noc_core.storage.schema import stored_as
from noc_core.text.text_rules import TextRules


@dataclass(frozen=True)
class StreamedModel:
    """All that it takes to fit documents to a model, whose sections come one at a time."""

    parameters: Parameters
    order: int  # of its n-grams
    seatings: Callable[[], Iterator[Seating]]
    leaf_words: Callable[[], LeafWords]
    meaning: Meaning | None


@stored_as("model", complete=add_estimates)
@dataclass(frozen=True)
class Model:
    settings: Settings
    vocabulary: list[str]
    text_rules: TextRules
    parameters: Parameters
    sizes: Array  # [learnt topic]: its tokens
    tokens: Tally  # (learnt topic, word) -> tokens; in a large corpus, this and `usage` leave rare pairs out
    sections: Sections  # each is the seating of some topics, in their order
    ids: Array  # [learnt topic]: its id, which users see unless they have arranged things otherwise
    documents: int  # trained on
    cooccurrence: Tally  # (word, word) -> training documents with both, for pairs of top words
    phrases: PhraseTable
    usage: WordUsage
    leaf_words: LeafWords
    calibration: Calibration
    sized_by_score: bool = True  # whether the search chose the number of topics; if not, the tree may shrink
    drift: float = 0.0  # the share of its corpus that has changed since a search last explored
    arrangement: Arrangement | None = None  # if it was edited or guided
    meaning: Meaning | None = None  # if it was trained with vectors
    seed_use: SeedUse | None = None  # if its guide has topics
    aspects: Aspects | None = None  # if its guide has any

    @cached_property
    def derived(self) -> dict[Hashable, Any]:
        """Keeps what other packages build from this model, so that they build it only once."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Lets scikit-learn copy a model that has been used."""
        return {name: value for name, value in vars(self).items() if name != "derived"}

    def seatings(self) -> Iterator[Seating]:
        return (unpack(Seating, block, self.sections.source) for block in self.sections)

    def with_seatings(self, seatings: Sequence[Seating]) -> "Model":
        tokens = Tally.total([seating.counts.unigrams() for seating in seatings])
        sizes = sum_by(tokens.keys >> 32, tokens.values, len(self.parameters.tree))
        return replace(self, sizes=sizes, tokens=tokens, sections=Sections.of(list(map(pack, seatings))))

    def with_rare_words(self) -> "Model":
        """Gives the same model with no rare pair left out of its `tokens`."""
        return replace(self, tokens=Tally.total([seating.counts.unigrams() for seating in self.seatings()]))

    def without_summaries(self) -> "Model":
        """Gives a model that tags as this one does, and has its words, but cannot label its topics."""
        nothing = Tally.of(np.zeros(0, np.int64))
        usage, phrases = replace(self.usage, words=nothing), PhraseTable.empty()
        return replace(self, cooccurrence=nothing, usage=usage, phrases=phrases)

    def word_tokens(self) -> sparse.csr_matrix:
        """Counts the tokens of each word in each topic: [learnt topic, word]."""
        return matrix_of(self.tokens, (len(self.ids), len(self.vocabulary)))

    def word_documents(self) -> sparse.csr_matrix:
        """Counts the documents of each topic that use each word: [learnt topic, word]."""
        return matrix_of(self.usage.words, (len(self.ids), len(self.vocabulary)), float)
