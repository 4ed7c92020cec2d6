"""Scores a model on held-out documents (docs/evaluation.md)."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from noc_core.arrays import Array
from noc_core.errors import InputError
from noc_core.evaluation.tree_scores import tree_scores
from noc_core.inference.batches import document_batches
from noc_core.inference.draws import Draws
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.mixes import whole_mixes
from noc_core.inference.model_predictor import predictor_of
from noc_core.inference.tagging import vector_draws
from noc_core.matrices import count_pairs
from noc_core.model.model import Model
from noc_core.reading.readers import Document
from noc_core.topics.catalogue import catalogue_of

Placements = Counter[tuple[str, int]]  # (label, topic) -> documents


def evaluate(model: Model, documents: Iterable[Document], prune: int = 1) -> dict[str, Any]:
    log_probability, scored, skipped, read = 0.0, 0, 0, 0
    by_branch: Placements = Counter()
    by_leaf: Placements = Counter()
    for part in document_batches(model, documents):
        encoded = part.encoded
        read += len(encoded)
        skipped += int(part.word_counts().sum()) - len(encoded.words)
        predictor = predictor_of(model, prune)
        fitter = DocumentFitter(predictor, encoded)
        if len(encoded.words):  # without the vectors, which have seen the words that are to be predicted
            scores, _ = fitter.complete()
            log_probability += scores.sum()
            scored += len(scores)
        if any(document.label or document.sublabel for document in part.documents):
            if model.meaning:
                fitter = DocumentFitter(predictor, encoded, vector_draws(model, part, 1)[1])
            draws = fitter.draws()
            branches, leaves = main_places(model, draws, prune).tolist()
            for row in np.flatnonzero(np.diff(draws.starts)):
                if label := part.documents[row].label:
                    by_branch[label, branches[row]] += 1
                if sublabel := part.documents[row].sublabel:
                    by_leaf[sublabel, leaves[row]] += 1
    if not scored:
        raise InputError(f"Nothing to score: none of the {read:,} documents has a word that the model knows.")
    return {
        "perplexity": float(np.exp(-log_probability / scored)),
        "documents": read,
        "scored_tokens": scored,
        "skipped_tokens": skipped,
        "nmi": normalised_mutual_information(by_branch) if by_branch else None,
        "ami": adjusted_mutual_information(by_branch) if by_branch else None,
        "sublabel_ami": adjusted_mutual_information(by_leaf) if by_leaf else None,
        **tree_scores(model),
    }


def main_places(model: Model, draws: Draws, prune: int = 1) -> Array:
    """Finds each document's main branch and main leaf: [(branch, leaf), document]."""
    pieces = whole_mixes(catalogue_of(model), predictor_of(model, prune), draws)
    return np.hstack([[main_branches(model, mixes), main_leaves(model, mixes)] for mixes in pieces])


def main_branches(model: Model, mixes: Array) -> Array:
    """Finds the first-level topic whose subtree holds most of each document."""
    branches = catalogue_of(model).branches
    members = count_pairs(np.arange(1, len(branches)), branches[1:], (len(branches), branches.max() + 1))
    return (mixes @ members).argmax(axis=1)


def main_leaves(model: Model, mixes: Array) -> Array:
    """Finds each document's heaviest topic among those without children, on any level."""
    leaves = np.flatnonzero(catalogue_of(model).tree.child_counts() == 0)
    return leaves[mixes[:, leaves].argmax(axis=1)]


def adjusted_mutual_information(pairs: Placements) -> float:
    from sklearn.metrics import adjusted_mutual_info_score  # late, as it is slow to import

    return float(adjusted_mutual_info_score(*_labels_and_topics(pairs)))


def normalised_mutual_information(pairs: Placements) -> float:
    from sklearn.metrics import normalized_mutual_info_score

    return float(normalized_mutual_info_score(*_labels_and_topics(pairs)))


def _labels_and_topics(pairs: Placements) -> Array:
    numbers: dict[str, int] = {}
    cells = [(numbers.setdefault(label, len(numbers)), topic) for label, topic in pairs]
    return np.repeat(cells, list(pairs.values()), axis=0).T
