"""Which documents belong to each topic, and which words they use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.matrices import count_by_row, largest_columns, product
from noc_core.text.surface import Tokens
from noc_core.tree import Tree

FITTING_SHARE = 0.2  # of a document's words, known or not, that must lie in its main topic's branch
HALF_A_TOKEN = 0.5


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


def main_topics(
    tokens: Tokens, topics: Array, tree: Tree, expected: sparse.csr_matrix | None = None
) -> Array:
    """Follows each document down the tree, into the child whose subtree holds most of its tokens.

    It stops where no child holds any. The `expected` draws of [document, topic] count beside the tokens' own
    `topics`, since a leaf may be likely for a document without being the likeliest topic of any one word.
    """
    starts = np.searchsorted(tokens.owners, np.arange(len(tokens.surface.starts)))
    own = count_by_row(topics, starts, len(tree))
    held = product(own if expected is None else own + expected, tree.subtrees().T).tocoo()
    mains = np.zeros(own.shape[0], np.int64)
    for _ in range(tree.levels().max()):
        below = (tree.parents[held.col] == mains[held.row]) & (held.data >= HALF_A_TOKEN)
        children = sparse.csr_matrix((held.data[below], (held.row[below], held.col[below])), own.shape)
        best = largest_columns(children)
        mains = np.where(best > 0, best, mains)
    return mains


def fitting(tokens: Tokens, topics: Array, tree: Tree, mains: Array) -> Array:
    """Gives each document's main topic if enough of its words lie in that branch, and else the root."""
    words, branches = tokens.surface.word_counts(), tree.ancestors_at(1)
    inside = np.bincount(tokens.owners, branches[topics] == branches[mains][tokens.owners], len(words))
    return np.where(inside >= FITTING_SHARE * words, mains, 0)
