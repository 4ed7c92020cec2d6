"""Top words, and their NPMI by document co-occurrence."""

from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from noc_core.arrays import Array, Tally, pair_keys, split_keys
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.counts import Counts
from noc_core.models.tree import Tree

SCORED_WORDS = 10
_PAIRS_AT_ONCE = 2000


def top_words(counts: Counts, topics: int, top: int) -> list[Array]:
    """For each topic, the rows of its unigrams with the most tokens."""
    topic_of, _, tokens = counts.unigrams()
    rows = np.lexsort((-tokens, topic_of))
    return [part[:top] for part in np.split(rows, np.searchsorted(topic_of, np.arange(1, topics)))]


def scored_words(counts: Counts, topics: int) -> list[list[int]]:
    words = counts.unigrams()[1]
    return [words[rows].tolist() for rows in top_words(counts, topics, SCORED_WORDS)]


def pairs_to_count(counts: Counts, tree: Tree) -> Array:
    """Within each topic and its parent. A word paired with itself stands for its own documents."""
    words = scored_words(counts, len(tree))
    families = [sorted({*words[topic], *words[max(parent, 0)]}) for topic, parent in enumerate(tree.parents)]
    pairs = np.array([pair for family in families for pair in combinations_with_replacement(family, 2)])
    return np.unique(pair_keys(*pairs.T))


def count_documents(documents: EncodedDocuments, pairs: Array) -> Tally:
    first, second = split_keys(pairs)
    holds = sparse.csr_matrix(
        (np.ones(len(documents.words), bool), (documents.words, documents.document_of_token())),
        (max(second.max(), documents.words.max()) + 1, len(documents)),
    )
    batches = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(pairs), _PAIRS_AT_ONCE)]
    together = [holds[first[batch]].multiply(holds[second[batch]]).getnnz(axis=1) for batch in batches]
    return Tally(pairs, np.concatenate(together).astype(np.int64))


def mean_npmi(pairs: list[tuple[int, int]], together: Tally, documents: int) -> float | None:
    """A pair that never meets scores -1."""
    if not pairs:
        return None
    first, second = np.sort(pairs, axis=1).T
    joint, *alone = (
        together.at(pair_keys(*words)) / documents
        for words in [(first, second), (first, first), (second, second)]
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(joint / (alone[0] * alone[1])) / -np.log(joint)
    return float(np.select([joint == 0, joint == 1], [-1, 1], scores).mean())
