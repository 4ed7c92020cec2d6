"""Which documents belong to each topic, and which words they use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.matrices import count_by_row, largest_columns
from noc_core.text.surface import Tokens
from noc_core.tree import Tree

FITTING_SHARE = 0.2  # of a document's words, known or not, that must lie in its main topic's branch


@dataclass(frozen=True)
class WordUsage:
    documents: Array  # [topic]: those whose main topic it is
    words: Tally  # (topic, word) -> those of them that have the word, and not only negated

    @classmethod
    def of(cls, tokens: Tokens, main_topics: Array, topics: int) -> "WordUsage":
        plain = (tokens.negations < 0) & ~tokens.denied
        documents, words = split_keys(Tally.of(pair_keys(tokens.owners, tokens.words)[plain]).keys)
        return cls(
            np.bincount(main_topics, minlength=topics), Tally.of(pair_keys(main_topics[documents], words))
        )

    @classmethod
    def total(cls, parts: Sequence["WordUsage"]) -> "WordUsage":
        return cls(
            np.sum([part.documents for part in parts], axis=0), Tally.total([part.words for part in parts])
        )

    @classmethod
    def join(cls, parts: Sequence["WordUsage"]) -> "WordUsage":
        """Undoes `split`."""
        words = Tally.join([part.words for part in parts])
        return cls(
            np.concatenate([part.documents for part in parts]),
            Tally(words.keys, words.values.astype(np.int32)),
        )

    def split(self, bounds: Sequence[int]) -> Iterator["WordUsage"]:
        """Cuts it into the topics from each bound up to the next."""
        for first, end in pairwise(bounds):
            rows = slice(*np.searchsorted(self.words.keys, pair_keys([first, end], 0)))
            yield WordUsage(self.documents[first:end], Tally(self.words.keys[rows], self.words.values[rows]))


def main_topics(tokens: Tokens, topics: Array, tree: Tree) -> Array:
    """Finds each document's heaviest topic, or the root if that one does not fit."""
    mains, branches = heaviest_topics(tokens, topics, len(tree), None), tree.ancestors_at(1)
    return np.where(share_in_branch(tokens, branches[topics], branches[mains]) >= FITTING_SHARE, mains, 0)


def heaviest_topics(tokens: Tokens, topics: Array, count: int, mixes: sparse.csr_matrix | None) -> Array:
    """Finds the topic below the root with most of each document's tokens. `mixes` settles a tie."""
    below = topics > 0
    starts = np.searchsorted(tokens.owners[below], np.arange(len(tokens.surface.starts)))
    counts = count_by_row(topics[below], starts, count).astype(float)
    if mixes is not None:
        counts += counts.sign().multiply(mixes) / 2
    return largest_columns(counts).clip(0)


def share_in_branch(tokens: Tokens, token_branches: Array, document_branches: Array) -> Array:
    """Gives the share of each document's words, known or not, that lie in its branch."""
    words = tokens.surface.word_counts()
    inside = np.bincount(tokens.owners, token_branches == document_branches[tokens.owners], len(words))
    return inside / words.clip(1)
