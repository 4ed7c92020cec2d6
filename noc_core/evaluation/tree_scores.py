"""Scores a tree from the model alone (docs/evaluation.md). Any one score can be gamed, so all are given."""

from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import numpy as np

from noc_core.arrays import rows_by_group
from noc_core.evaluation.coherence import mean_npmis, scored_words
from noc_core.matrices import sum_rows, unit_rows
from noc_core.model.model import Model
from noc_core.topics.catalogue import catalogue_of

SCORED_SIZE = 200  # tokens; a smaller topic's top words are mostly chance


def topic_coherence(model: Model) -> list[float | None]:
    words = scored_words(catalogue_of(model).word_tokens)
    return mean_npmis((combinations(top, 2) for top in words), model.cooccurrence, model.documents)


def tree_scores(model: Model) -> dict[str, Any]:
    tree, sizes = catalogue_of(model).tree, catalogue_of(model).sizes
    levels, parents = tree.levels(), tree.parents
    words = scored_words(catalogue_of(model).word_tokens)
    scored = np.flatnonzero(sizes > SCORED_SIZE) if sizes.max() > SCORED_SIZE else np.flatnonzero(sizes)
    children = scored[scored > 0]
    coherence = topic_coherence(model)

    counts = catalogue_of(model).word_tokens.astype(float)
    unit = unit_rows(counts)
    corpus = np.asarray(counts.sum(axis=0)).ravel()
    specialisation = 1 - unit @ corpus / np.linalg.norm(corpus)

    # Every first-level topic is the root's child, so affinity starts a level down.
    deep = scored[levels[scored] > 1]
    inner = np.unique(parents[deep])
    # Cosines are linear in unit rows, so those of all pairs are summed without listing the pairs.
    own = unit.multiply(sum_rows(unit[deep], parents[deep], len(tree))).sum()
    upper = sum_rows(unit[inner], levels[inner], levels.max() + 1)
    other = upper.multiply(sum_rows(unit[deep], levels[deep] - 1, levels.max() + 1)).sum() - own
    other_pairs = (np.bincount(levels[inner])[levels[deep] - 1] - 1).sum()

    def cross_level(topic: int) -> Iterable[tuple[int, int]]:
        above, below = set(words[parents[topic]]), set(words[topic])
        return product(sorted(above - below), sorted(below - above))

    def diversity(topics: Iterable[int]) -> float | None:
        top = [word for topic in topics for word in words[topic]]
        return len(set(top)) / len(top) if top else None

    families = [children[rows] for rows in rows_by_group(parents[children], len(tree))]
    return {
        "npmi": _mean(coherence[topic] for topic in scored),
        "topics": len(tree),
        "topics_per_level": np.bincount(levels).tolist(),
        "root_share": float(sizes[0] / sizes.sum()),
        "diversity": diversity(scored),
        "sibling_diversity": _mean(diversity(family) for family in families if len(family) > 1),
        "specialisation": [
            _mean(specialisation[scored[levels[scored] == level]]) for level in range(levels.max() + 1)
        ],
        "child_affinity": float(own / len(deep)) if len(deep) else None,
        "non_child_affinity": float(max(other, 0) / other_pairs) if other_pairs else None,
        "cross_level_npmi": _mean(
            mean_npmis(map(cross_level, children), model.cooccurrence, model.documents)
        ),
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
