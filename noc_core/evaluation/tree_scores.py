"""Scores a tree from the model alone (docs/evaluation.md). Any one score can be gamed, so all are given."""

from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy import sparse

from noc_core.evaluation.coherence import mean_npmi, scored_words
from noc_core.model.model import Model
from noc_core.topics.catalogue import catalogue_of

SCORED_SIZE = 200  # tokens; a smaller topic's top words are mostly chance


def topic_coherence(model: Model) -> list[float | None]:
    words = scored_words(catalogue_of(model).word_tokens)
    return [mean_npmi(list(combinations(top, 2)), model.cooccurrence, model.documents) for top in words]


def tree_scores(model: Model) -> dict[str, Any]:
    tree, sizes = catalogue_of(model).tree, catalogue_of(model).sizes
    levels, parents = tree.levels(), tree.parents
    words = scored_words(catalogue_of(model).word_tokens)
    scored = np.flatnonzero(sizes > SCORED_SIZE) if sizes.max() > SCORED_SIZE else np.flatnonzero(sizes)
    children = scored[scored > 0]
    coherence = topic_coherence(model)

    counts = catalogue_of(model).word_tokens.astype(float)
    unit = sparse.diags(1 / sparse.linalg.norm(counts, axis=1).clip(1)) @ counts
    corpus = np.asarray(counts.sum(axis=0)).ravel()
    specialisation = 1 - unit @ corpus / np.linalg.norm(corpus)

    # Every first-level topic is the root's child, so affinity starts a level down.
    deep = scored[levels[scored] > 1]
    inner = np.unique(parents[deep])
    cosines = (unit[inner] @ unit[deep].T).toarray()
    own = inner[:, None] == parents[deep]
    other = (levels[inner][:, None] + 1 == levels[deep]) & ~own

    def cross_level(topic: int) -> float | None:
        above, below = set(words[parents[topic]]), set(words[topic])
        pairs = list(product(sorted(above - below), sorted(below - above)))
        return mean_npmi(pairs, model.cooccurrence, model.documents)

    def diversity(topics: Iterable[int]) -> float | None:
        top = [word for topic in topics for word in words[topic]]
        return len(set(top)) / len(top) if top else None

    families = [children[parents[children] == parent] for parent in np.unique(parents[children])]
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
        "child_affinity": _mean(cosines[own]),
        "non_child_affinity": _mean(cosines[other]),
        "cross_level_npmi": _mean(cross_level(topic) for topic in children),
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
