"""Scores a model on held-out documents (docs/evaluation.md)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy.special import entr

from noc_core.analysis.inference import Batch, encode
from noc_core.analysis.tree_scores import tree_scores
from noc_core.corpus.readers import Document
from noc_core.corpus.tokeniser import Tokeniser
from noc_core.errors import InputError
from noc_core.models.model import Model

BATCH_DOCUMENTS = 4000
BATCH_TOKENS = 500_000


def evaluate(model: Model, documents: Iterable[Document]) -> dict[str, Any]:
    word_ids = {word: number for number, word in enumerate(model.vocabulary)}
    log_probability, scored, skipped, read = 0.0, 0, 0, 0
    placements: Counter[tuple[str, int]] = Counter()
    for labels, runs in _batches(model, documents):
        encoded = encode(runs, word_ids)
        read += len(encoded)
        skipped += sum(len(run) for document in runs for run in document) - len(encoded.words)
        if not len(encoded.words):
            continue
        batch = Batch(model, encoded)
        run_counts = np.diff(encoded.document_starts)
        halfway = encoded.run_starts[encoded.document_starts[:-1] + run_counts // 2]
        held_out = np.arange(len(encoded.words)) >= halfway[encoded.document_of_token()]
        log_probability += np.log(batch.probabilities(batch.mixes(halfway))[held_out]).sum()
        scored += int(held_out.sum())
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


def main_branches(model: Model, mixes: np.ndarray) -> np.ndarray:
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


def _batches(
    model: Model, documents: Iterable[Document]
) -> Iterator[tuple[list[str | None], list[list[list[str]]]]]:
    tokeniser = Tokeniser(model.stop_words)
    labels, runs, tokens = [], [], 0
    for document in documents:
        labels.append(document.label)
        runs.append(tokeniser.runs(document))
        tokens += sum(map(len, runs[-1]))
        if len(runs) >= BATCH_DOCUMENTS or tokens >= BATCH_TOKENS:
            yield labels, runs
            labels, runs, tokens = [], [], 0
    if runs:
        yield labels, runs
