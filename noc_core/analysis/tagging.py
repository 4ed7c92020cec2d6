"""Each document's topics and phrases, in the shape of `noc infer`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from noc_core.analysis.batches import DocumentBatch, document_batches
from noc_core.analysis.inference import Batch
from noc_core.analysis.phrases import Phrasebook
from noc_core.arrays import Array, sum_by
from noc_core.corpus.documents import Document
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.model import Model

THREAD_TOKENS = 5000  # fewer would not repay setting a thread's part up

Row = dict[str, Any]


@dataclass(frozen=True)
class TagOptions:
    level: int | None = None  # to which deeper topics are rolled up
    min_weight: float = 0.01
    tokens: bool = False


class Fit(NamedTuple):
    mixes: Array  # [document, topic]; zeros for a document without a word
    topics: Array  # [token]
    links: Array  # [token]: whether it continues a phrase


def fit_documents(model: Model, documents: EncodedDocuments, workers: int, decode: bool = True) -> Fit:
    """Shares the documents out among threads, which changes no result."""

    def fit(numbers: Array) -> Fit:
        part = documents.select(numbers)
        mixes, topics, links = np.zeros((len(part), len(model.ids))), np.zeros(0, int), np.zeros(0, bool)
        if len(part.words):
            batch = Batch(model, part)
            mixes = batch.mixes()
            if decode:
                decoded = batch.decode(mixes)
                topics, links = decoded.topics, decoded.links
            mixes[np.diff(part.document_starts) == 0] = 0
        return Fit(mixes, topics, links)

    tokens = len(documents.words)
    threads = max(min(workers, tokens // THREAD_TOKENS), 1)
    cuts = np.searchsorted(documents.token_starts(), tokens * np.arange(1, threads) / threads)
    with ThreadPoolExecutor(threads) as pool:
        fits = pool.map(fit, np.split(np.arange(len(documents)), cuts))
        return Fit(*map(np.concatenate, zip(*fits, strict=True)))


class Tagger:
    def __init__(self, model: Model, options: TagOptions, workers: int = 1) -> None:
        self._model, self._options, self._workers = model, options, workers
        self._phrasebook = Phrasebook(model)
        tree = model.parameters.tree
        self._shown_as = np.arange(len(tree)) if options.level is None else tree.ancestors_at(options.level)
        self._ids: list[int] = model.ids[self._shown_as].tolist()
        levels = tree.levels()
        self._deepest_first = [np.flatnonzero(levels == level) for level in range(levels.max(), 0, -1)]

    def tag(self, documents: Iterable[Document]) -> Iterator[Row]:
        for batch in document_batches(self._model, documents):
            yield from self._rows(batch, fit_documents(self._model, batch.encoded, self._workers))

    def _rows(self, batch: DocumentBatch, fit: Fit) -> Iterator[Row]:
        spans = pairwise(batch.encoded.token_starts().tolist())
        for document, runs, mix, span in zip(batch.documents, batch.runs, fit.mixes, spans, strict=True):
            words, topics, links = (
                values[slice(*span)] for values in (batch.encoded.words, fit.topics, fit.links)
            )
            weights, holders = self._weights(mix)
            listed = np.flatnonzero(weights)
            row: Row = {
                "id": document.id,
                "status": "ok" if len(words) else "unknown_words" if runs else "empty",
                "topics": [
                    {"id": self._ids[topic], "weight": float(f"{weights[topic]:.5g}")}
                    for topic in listed[np.argsort(-weights[listed], kind="stable")]
                ],
                "phrases": self._phrases(words.tolist(), topics.tolist(), links),
            }
            if len(words):
                row["topic"] = self._main(weights, holders[topics])
            if self._options.tokens:
                row["tokens"] = self._tokens(runs, words.tolist(), topics.tolist())
            yield row

    def _weights(self, mix: Array) -> tuple[Array, Array]:
        """[topic]: its listed weight, and the listed topic that stands for it.

        A light topic hands its weight to its parent, so each listed branch keeps its true total.
        """
        weights, parents = sum_by(self._shown_as, mix, len(mix)), self._model.parameters.tree.parents
        for level in self._deepest_first:
            light = level[weights[level] < self._options.min_weight]
            weights += sum_by(parents[light], weights[light], len(mix))
            weights[light] = 0
        holders = np.arange(len(mix))
        for level in reversed(self._deepest_first):
            holders[level] = np.where(weights[level] > 0, level, holders[parents[level]])
        return weights, holders

    def _main(self, weights: Array, topics: Array) -> int:
        """The topic with most of the document's words. The root, which all share, comes last."""
        tokens = np.bincount(topics[topics > 0], minlength=len(weights))
        return self._ids[np.lexsort((weights, tokens))[-1] if tokens.any() else 0]

    def _phrases(self, words: list[int], topics: list[int], links: Array) -> list[Row]:
        found = Counter(
            (self._phrasebook.text(phrase), self._ids[topics[start]])
            for start, end in pairwise([*np.flatnonzero(links == 0).tolist(), len(words)])
            if end - start > 1
            for phrase in self._phrasebook.find(topics[start], words[start:end])
        )
        return [{"text": text, "topic": topic, "count": n} for (text, topic), n in found.most_common()]

    def _tokens(self, runs: list[list[str]], words: list[int], topics: list[int]) -> list[Row]:
        tokens, place = [], 0
        for text in chain.from_iterable(runs):
            known = place < len(words) and self._model.vocabulary[words[place]] == text
            tokens.append({"text": text, "topic": self._ids[topics[place]] if known else None})
            place += known
        return tokens
