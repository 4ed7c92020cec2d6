"""A model's topics as users see them, with their edits applied."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, sum_by
from noc_core.corpus.spelling import Speller
from noc_core.matrices import count_pairs, sum_rows
from noc_core.models.counts import Counts
from noc_core.models.tree import Tree
from noc_core.phrases.from_ngrams import table_from_ngrams
from noc_core.phrases.phrasebook import Phrasebook

if TYPE_CHECKING:
    from noc_core.models.model import Model


class Catalogue:
    """A topic's number here is its place in `tree`. A dropped topic's documents and weight go to the root."""

    def __init__(self, model: "Model") -> None:
        self._model, arranged = model, model.arrangement
        self.vocabulary = model.vocabulary
        self.tree = Tree(arranged.parents) if arranged else model.parameters.tree
        self.ids: list[int] = (arranged.ids if arranged else model.ids).tolist()
        self.names = arranged.names if arranged else [""] * len(self.ids)
        self._owners = arranged.owners if arranged else np.arange(len(self.ids))
        self.shown_as: Array = self._owners.clip(0)  # [learnt topic]

    def __len__(self) -> int:
        return len(self.ids)

    def depth_first(self, topic: int = 0) -> list[int]:
        """The order in which users meet the topics: each follows its parent."""
        children = np.flatnonzero(self.tree.parents == topic).tolist()
        return [topic, *(below for child in children for below in self.depth_first(child))]

    def mixes(self, learnt: Array) -> Array:
        """[document, topic], from the sampler's."""
        if not self._model.arrangement:
            return learnt
        owned = count_pairs(np.arange(len(self.shown_as)), self.shown_as, (len(self.shown_as), len(self)))
        return np.asarray(learnt @ owned)

    @cached_property
    def word_tokens(self) -> sparse.csr_matrix:
        """[topic, word]: the topic's own, without its subtopics'."""
        return sum_rows(self._model.word_tokens(), self._owners, len(self)).sorted_indices()

    @cached_property
    def sizes(self) -> Array:
        """[topic]: its own tokens."""
        return sum_by(self.shown_as, self._model.sizes * (self._owners >= 0), len(self))

    @cached_property
    def listed_tokens(self) -> sparse.csr_matrix:
        """[topic, word]. A topic that only holds others together is described by theirs."""
        hollow = (self.sizes == 0) & (self.tree.parents >= 0)
        below = sparse.diags(hollow, dtype=int) @ self.tree.subtrees() @ self.word_tokens
        return sparse.csr_matrix(self.word_tokens + below).sorted_indices()

    def top_words(self, topic: int, top: int) -> tuple[Array, Array]:
        """The commonest, and their shares of the topic."""
        row = self.listed_tokens[topic]
        best = np.argsort(-row.data, kind="stable")[:top]
        return row.indices[best], row.data[best] / max(self.sizes[topic] or row.data.sum(), 1)

    @cached_property
    def documents(self) -> Array | None:
        """[topic]: the training documents whose main topic it is. A model of format 1 does not know."""
        return self.word_documents[1] if self._model.usage else None

    @cached_property
    def word_documents(self) -> tuple[sparse.csr_matrix, Array]:
        """[topic, word]: those of the topic's documents that use the word; and [topic]: all of them."""
        return (
            sum_rows(self._model.word_documents(), self.shown_as, len(self)),
            sum_by(self.shown_as, self._model.topic_documents(), len(self)),
        )

    @cached_property
    def phrasebook(self) -> Phrasebook:
        model = self._model
        table = model.phrases or table_from_ngrams(
            Counts.total([seating.counts for seating in model.seatings()]), model.vocabulary, len(model.ids)
        )
        return Phrasebook(table.renumbered(self._owners), self.tree, Speller(model.text_rules))
