"""Matches a version's topics to the last one's (docs/retraining.md, "Topic ids")."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from noc_core.arrays import Array
from noc_core.matrices import cosines_of, count_pairs
from noc_core.model.model import Model
from noc_core.retraining.translation import word_numbers

SAME_TOPIC = 0.5  # cosine of word counts


def inherit_ids(model: Model, last: Model | None, next_id: int, kept: dict[int, int]) -> tuple[Model, Array]:
    """Gives the model with lasting ids, the new ones counting from `next_id`, and each topic's origin.

    `kept` takes topics of the last model to those that the chain knows to go on from them. An origin is the
    last model's topic with the same id, or else the one that it split off from, or -1.
    """
    ids, origins = np.full((2, len(model.ids)), -1)
    ids[0] = 0
    if last is not None:
        cosines = cosines_of(*over_common_words(last, last.word_tokens(), model, model.word_tokens()))
        origins = np.where(cosines.max(axis=0) >= SAME_TOPIC, cosines.argmax(axis=0), -1)
        cosines[list(kept), list(kept.values())] = len(cosines)
        old, new = _match(cosines)
        ids[new], origins[new] = last.ids[old], old
    ids[ids < 0] = max(next_id, 1) + np.arange(np.count_nonzero(ids < 0))
    return replace(model, ids=ids), origins


def found_again(model: Model, last: Model, founded: dict[int, int]) -> dict[int, int]:
    """Keeps the leaves that began with an old one's passages, and are still like it or nearest to it.

    Where a topic's documents have gone, it begins with strays of some other subject.
    """
    cosines = cosines_of(*over_common_words(last, last.word_tokens(), model, model.word_tokens()))
    cosines[last.parameters.tree.child_counts() > 0] = 0
    return {
        old: new
        for old, new in founded.items()
        if cosines[old, new] >= min(SAME_TOPIC, cosines[:, new].max())
    }


def over_common_words(
    last: Model, before: sparse.csr_matrix, model: Model, after: sparse.csr_matrix
) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Both models' [topic, word] counts, in the same columns.

    A topic overrun by new words is another topic, unless it is the rules for reading that have changed.
    """
    words = dict.fromkeys([*last.vocabulary, *model.vocabulary])
    if last.text_rules != model.text_rules:
        words = dict.fromkeys(sorted({*last.vocabulary} & {*model.vocabulary}))

    def moved(counts: sparse.csr_matrix, vocabulary: list[str]) -> sparse.csr_matrix:
        columns = word_numbers(vocabulary, list(words))
        kept = np.flatnonzero(columns >= 0)
        return (counts @ count_pairs(kept, columns[kept], (len(columns), len(words) + 1))).astype(float)

    return moved(before, last.vocabulary), moved(after, model.vocabulary)


def _match(cosines: Array) -> tuple[Array, Array]:
    """Pairs of an old and a new topic. The root is always the root."""
    # Squares keep one close pair from being given up for two loose ones.
    scores = np.where(cosines >= SAME_TOPIC, cosines**2, 0)[1:, 1:]
    old, new = linear_sum_assignment(scores, maximize=True)
    alike = scores[old, new] > 0
    return np.append(0, old[alike] + 1), np.append(0, new[alike] + 1)
