"""Scores top words by NPMI, from the documents that they share."""

from itertools import combinations_with_replacement, pairwise

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, find_sorted, pair_keys, split_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.matrices import count_pairs
from noc_core.portable_math import log
from noc_core.tree import Tree

SCORED_WORDS = 10
_DOCUMENTS_AT_ONCE = 1024


def scored_words(word_tokens: sparse.csr_matrix) -> list[list[int]]:
    """Lists each topic's words with the most tokens."""
    rows = word_tokens.sorted_indices()
    return [
        rows.indices[start:end][np.argsort(-rows.data[start:end], kind="stable")[:SCORED_WORDS]].tolist()
        for start, end in pairwise(rows.indptr)
    ]


def pairs_to_count(leaders: Tally, tree: Tree) -> Array:
    """Pairs the top words of each topic and its parent. A word paired with itself counts its documents."""
    topic_of, word_of = split_keys(leaders.keys)
    words = scored_words(count_pairs(topic_of, word_of, (len(tree), word_of.max() + 1), leaders.values))
    families = [sorted({*words[topic], *words[max(parent, 0)]}) for topic, parent in enumerate(tree.parents)]
    pairs = np.array([pair for family in families for pair in combinations_with_replacement(family, 2)])
    return np.unique(pair_keys(*pairs.T))


def count_documents(documents: EncodedDocuments, pairs: Array) -> Tally:
    words, columns = np.unique(split_keys(pairs), return_inverse=True)
    column_of = np.full(max(words.max(), documents.words.max()) + 1, len(words))  # a spare row for the others
    column_of[words] = np.arange(len(words))
    rows, owners = column_of[documents.words], documents.document_of_token()
    first, second = columns.reshape(2, -1)
    together = np.zeros(len(pairs), np.int64)
    # A bit for each word and document, for as many documents at a time as keeps that small.
    for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
        here = slice(*np.searchsorted(owners, [start, start + _DOCUMENTS_AT_ONCE]))
        holds = np.zeros((len(words) + 1, _DOCUMENTS_AT_ONCE), bool)
        holds[rows[here], owners[here] - start] = True
        bits = np.packbits(holds, axis=1).view(np.uint64)
        together += np.bitwise_count(bits[first] & bits[second]).sum(axis=1, dtype=np.int64)
    return Tally(pairs, together)


def mean_npmi(pairs: list[tuple[int, int]], together: Tally, documents: int) -> float | None:
    """A pair that never meets scores -1. One that only an edit brought together is left out."""
    ordered = np.sort(np.array(pairs, np.int64).reshape(-1, 2), axis=1)
    first, second = ordered[find_sorted(together.keys, pair_keys(*ordered.T)) >= 0].T
    if not len(first):
        return None
    joint, *alone = (
        together.at(pair_keys(*words)) / documents
        for words in [(first, second), (first, first), (second, second)]
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = log(joint / (alone[0] * alone[1])) / -log(joint)
    return float(np.select([joint == 0, joint == 1], [-1, 1], scores).mean())
