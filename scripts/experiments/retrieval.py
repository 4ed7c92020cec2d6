"""Queries picked from labels, and how well a ranking finds each query's label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import xlogy

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.inference.model_predictor import predictor_of
from noc_core.model.model import Model
from noc_core.search.postings import Postings
from noc_core.search.ranking import phrase_scores
from scripts.experiments.samples import Labelled
from scripts.measure.protocols import WordRuns, encode

LENGTHS = {2: "bigram", 3: "trigram"}
CATCH_ALL_LABELS = {None, "none", "workshop"}
LABELS, QUERIES_PER_LABEL, FEWEST_DOCUMENTS, FIRST = 10, 3, 3, 10
BM25_SATURATION, BM25_LENGTH_WEIGHT = 1.2, 0.75

Query = Sequence[str]  # its label, and then its words


def choose_queries(
    documents: Iterable[Labelled], searched: Sequence[str | None], known: set[str]
) -> list[Query]:
    """The n-grams that go most with each of the commonest searched labels, by the likelihood ratio test."""
    sizes: Counter[str | None] = Counter()
    common = Counter(label for label in searched if label and label not in CATCH_ALL_LABELS).most_common(
        LABELS
    )
    inside: dict[str, Counter[tuple[str, ...]]] = {
        label: Counter() for label, size in common if size >= FIRST
    }
    anywhere: Counter[tuple[str, ...]] = Counter()
    for label, runs in documents:
        grams = {
            tuple(run[start : start + length])
            for run in runs
            for length in LENGTHS
            for start in range(len(run) - length + 1)
        }
        held = list(filter(known.issuperset, grams))
        sizes[label] += 1
        anywhere.update(held)
        if label in inside:
            inside[label].update(held)

    queries: list[Query] = []
    for label, counts in inside.items():
        ratios = {
            gram: association(count, sizes[label], anywhere[gram], sizes.total())
            for gram, count in sorted(counts.items())
            if count >= FEWEST_DOCUMENTS and count / sizes[label] > anywhere[gram] / sizes.total()
        }
        for length in LENGTHS:
            ranked = sorted((gram for gram in ratios if len(gram) == length), key=lambda gram: -ratios[gram])
            queries += [[label, *gram] for gram in ranked[:QUERIES_PER_LABEL]]
    return queries


def association(both: int, labelled: int, holding: int, total: int) -> float:
    """G-squared of the two-by-two table of documents."""
    cells = [both, labelled - both, holding - both, total - labelled - holding + both, total]
    margins = [labelled, total - labelled, holding, total - holding]
    return float(2 * (xlogy(cells, cells).sum() - xlogy(margins, margins).sum()))


def bm25(documents: Sequence[WordRuns], queries: Sequence[Query]) -> Array:
    """[document, query]."""
    bags = [Counter(chain.from_iterable(runs)) for runs in documents]
    lengths = np.array([bag.total() for bag in bags])
    damping = BM25_SATURATION * (1 - BM25_LENGTH_WEIGHT + BM25_LENGTH_WEIGHT * lengths / lengths.mean())
    scores = np.zeros((len(bags), len(queries)))
    for column, (_, *words) in enumerate(queries):
        for word in words:
            counts = np.array([bag[word] for bag in bags])
            rarity = np.log((len(bags) + 1) / (np.count_nonzero(counts) + 0.5))
            scores[:, column] += rarity * counts * (BM25_SATURATION + 1) / (counts + damping)
    return scores


def likelihoods(
    model: Model, documents: EncodedDocuments, mixes: Array, queries: Sequence[Query]
) -> dict[str, Array]:
    """[document, query], by the topics alone and as `noc search` has it."""
    word_ids = {word: number for number, word in enumerate(model.vocabulary)}
    phrases = encode([[words for _, *words in queries]], word_ids)
    topical = (
        predictor_of(model).look_up(phrases).probabilities(mixes.astype(np.float32), 0, len(phrases.words))
    )
    hits = list(map(Postings.of(documents).hits, phrases.words))
    lengths = np.diff(documents.token_starts())
    return {
        "by_topics": np.add.reduceat(np.log(topical), phrases.run_starts[:-1], axis=1),
        "by_search": phrase_scores(hits, lengths, phrases, np.arange(len(documents)), topical),
    }


def judge(scores: Array, labels: Sequence[str | None], queries: Sequence[Query]) -> dict[str, Any]:
    """Precision in the first ten, and recall in as many as have the label.

    Each is a mean for each label, since its queries seek the same documents and so are not independent.
    """
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for column, (label, *words) in zip(scores.T, queries, strict=True):
        relevant = (np.array(labels, object) == label)[np.argsort(-column, kind="stable")]
        figures[f"{LENGTHS[len(words)]} precision"][label].append(relevant[:FIRST].mean())
        figures[f"{LENGTHS[len(words)]} recall"][label].append(relevant[: relevant.sum()].mean())
    return {name: list(map(np.mean, by_label.values())) for name, by_label in figures.items()}
