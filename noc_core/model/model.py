"""A trained model: all that its file holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from scipy import sparse

from noc_core.arrays import Array, Tally, sum_by
from noc_core.inference.predictor import Predictor
from noc_core.matrices import matrix_of
from noc_core.model.arrangement import Arrangement
from noc_core.model.counts import Seating
from noc_core.model.parameters import Parameters
from noc_core.model.settings import Settings
from noc_core.model.usage import WordUsage
from noc_core.phrases.table import PhraseTable
from noc_core.portable_math import expm1
from noc_core.storage.blocks import pack, unpack
from noc_core.storage.encoding import Sections
from noc_core.storage.schema import stored_as
from noc_core.text.text_rules import TextRules
from noc_core.topics.catalogue import Catalogue


@stored_as("model")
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
    sized_by_score: bool = True  # in format 1, a formula set the number of topics
    phrases: PhraseTable | None = None  # format 1 has neither this nor the next
    usage: WordUsage | None = None
    arrangement: Arrangement | None = None  # if it was edited or guided

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self)

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor.of(self.parameters, self.seatings())

    def pruned(self, least: int) -> "Model":
        """For fitting documents to the n-grams that a topic has at least so many times."""
        model = replace(self)
        vars(model)["predictor"] = Predictor.of(self.parameters, self.seatings(), least)
        return model

    def seatings(self) -> Iterator[Seating]:
        return (unpack(Seating, block, self.sections.source) for block in self.sections)

    def with_seatings(self, seatings: Sequence[Seating]) -> "Model":
        tokens = Tally.total([seating.counts.unigrams() for seating in seatings])
        sizes = sum_by(tokens.keys >> 32, tokens.values, len(self.parameters.tree))
        return replace(self, sizes=sizes, tokens=tokens, sections=Sections.of(list(map(pack, seatings))))

    def with_rare_words(self) -> "Model":
        """Its `tokens` leave nothing out."""
        return replace(self, tokens=Tally.total([seating.counts.unigrams() for seating in self.seatings()]))

    def word_tokens(self) -> sparse.csr_matrix:
        """[learnt topic, word]."""
        return matrix_of(self.tokens, (len(self.ids), len(self.vocabulary)))

    def topic_documents(self) -> Array:
        """[learnt topic]: those whose main topic it is. For a model of format 1, a guess from its tokens."""
        return self.usage.documents if self.usage else self.documents * self.sizes / self.sizes.sum()

    def word_documents(self) -> sparse.csr_matrix:
        """[learnt topic, word]: those of its documents that use the word; or again a guess."""
        if self.usage:
            shape = len(self.ids), len(self.vocabulary)
            return matrix_of(self.usage.words, shape).astype(float)
        documents = self.topic_documents()
        rates = sparse.csr_matrix(sparse.diags(1 / documents.clip(1e-9)) @ self.word_tokens())
        rates.data = expm1(-rates.data)
        return sparse.csr_matrix(sparse.diags(-documents) @ rates)
