"""Scores a model on held-out documents (docs/evaluation.md)."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import entr

from noc_core.analysis.batches import document_batches
from noc_core.analysis.inference import CAREFUL, Batch
from noc_core.analysis.tree_scores import tree_scores
from noc_core.arrays import Array
from noc_core.corpus.readers import Document
from noc_core.errors import InputError
from noc_core.models.model import Model


def evaluate(model: Model, documents: Iterable[Document]) -> dict[str, Any]:
    log_probability, scored, skipped, read = 0.0, 0, 0, 0
    placements: Counter[tuple[str, int]] = Counter()
    for part in document_batches(model, documents):
        encoded, labels = part.encoded, [document.label for document in part.documents]
        read += len(encoded)
        skipped += sum(len(run) for document in part.runs for run in document) - len(encoded.words)
        if not len(encoded.words):
            continue
        batch = Batch(model, encoded)
        run_counts = np.diff(encoded.document_starts)
        scores, _ = batch.complete(CAREFUL)
        log_probability += scores.sum()
        scored += len(scores)
        if any(labels):
            branches = main_branches(model, batch.mixes()).tolist()
            placed = zip(labels, branches, run_counts, strict=True)
            placements.update((label, branch) for label, branch, size in placed if label and size)
    if not scored:
        raise InputError(f"Nothing to score: none of the {read:,} documents has a word that the model knows.")
    return {
        "perplexity": float(np.exp(-log_probability / scored)),
        "documents": read,
        "scored_tokens": scored,
        "skipped_tokens": skipped,
        "nmi": normalised_mutual_information(placements) if placements else None,
        **tree_scores(model),
    }


def main_branches(model: Model, mixes: Array) -> Array:
    """The first-level topic whose subtree holds most of each document."""
    tree = model.parameters.tree
    return (tree.subtree_sums(mixes.T) * (tree.levels() == 1)[:, None]).argmax(axis=0)


def normalised_mutual_information(pairs: Counter[tuple[str, int]]) -> float:
    """Over the arithmetic mean of the two entropies."""
    margins: list[Counter[Any]] = [Counter(), Counter()]
    for pair, documents in pairs.items():
        for margin, value in zip(margins, pair, strict=True):
            margin[value] += documents
    apart = sum(_entropy(margin) for margin in margins)
    return float(2 - 2 * _entropy(pairs) / apart) if apart else 1.0


def _entropy(counts: Counter[Any]) -> float:
    return entr(np.array(list(counts.values())) / counts.total()).sum()
