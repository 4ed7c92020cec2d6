"""Each document's topics and phrases, in the shape of `noc infer`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.inference.batches import DocumentBatch, document_batches
from noc_core.inference.fitting import DocumentFitter, Fit
from noc_core.inference.model_predictor import predictor_of
from noc_core.inference.placements import Placement, placements
from noc_core.inference.predictor import Predictor
from noc_core.model.arrangement import DROPPED
from noc_core.model.model import Model
from noc_core.phrases.finder import PhraseFinder
from noc_core.reading.documents import Document
from noc_core.text.forms import WORD
from noc_core.topics.catalogue import catalogue_of
from noc_core.topics.labels import label_topics

THREAD_TOKENS = 5000  # fewer would not repay setting a thread's part up
DIGITS = 5  # of a weight
_POWERS_OF_TEN = np.array([float(10**power) for power in range(300)])

Row = dict[str, Any]


@dataclass(frozen=True)
class TagOptions:
    level: int | None = None  # to which deeper topics are rolled up
    min_weight: float = 0.01
    tokens: bool = False


class Tags(NamedTuple):
    """A batch's tags, in which topics have their numbers in the model's catalogue."""

    mixes: Array  # [document, topic]
    topics: Array  # [token]
    links: Array  # [token]: whether it continues a phrase
    mains: Array  # [document]: its main topic, or the root for none
    dropped: Array  # [document]: whether it belongs to a dropped topic


def tag_batch(model: Model, batch: DocumentBatch, workers: int, prune: int = 1) -> Tags:
    catalogue, fit = (
        catalogue_of(model),
        _fit_in_threads(predictor_of(model, prune), batch.encoded, workers, decode=True),
    )
    mains = catalogue.main_topics(batch.tokens, fit.topics, fit.mixes)
    return Tags(
        catalogue.mixes(fit.mixes), catalogue.shown_as[fit.topics], fit.links, mains.clip(0), mains == DROPPED
    )


def infer_mixes(model: Model, documents: EncodedDocuments, workers: int) -> Array:
    """Gives each document's weights for the topics of the catalogue."""
    return catalogue_of(model).mixes(
        _fit_in_threads(predictor_of(model), documents, workers, decode=False).mixes
    )


def _fit_in_threads(predictor: Predictor, documents: EncodedDocuments, workers: int, decode: bool) -> Fit:
    """The threads change no result. A document without a word has zeros for its mix."""

    def fit(numbers: Array) -> Fit:
        part = documents.select(numbers)
        batch = DocumentFitter(predictor, part)
        learnt = batch.fit() if decode else Fit(batch.mixes(), np.zeros(0, int), np.zeros(0, bool))
        mixes = learnt.mixes.astype(float)
        mixes /= mixes.sum(axis=1, keepdims=True)  # since the kernel has single precision
        mixes[np.diff(part.document_starts) == 0] = 0
        return learnt._replace(mixes=mixes)

    tokens = len(documents.words)
    threads = max(min(workers, tokens // THREAD_TOKENS), 1)
    cuts = np.searchsorted(documents.token_starts(), tokens * np.arange(1, threads) / threads)
    with ThreadPoolExecutor(threads) as pool:
        fits = pool.map(fit, np.split(np.arange(len(documents)), cuts))
        return Fit(*map(np.concatenate, zip(*fits, strict=True)))


class Tagger:
    def __init__(self, model: Model, options: TagOptions, workers: int = 1, prune: int = 1) -> None:
        self._model, self._options, self._workers, self._prune = model, options, workers, prune
        self._catalogue = catalogue = catalogue_of(model)
        tree = catalogue.tree
        self._rolled = np.arange(len(tree)) if options.level is None else tree.ancestors_at(options.level)
        self._ids = [catalogue.ids[topic] for topic in self._rolled]
        labels = label_topics(catalogue)
        self._places = placements(tree, labels, options.level)
        self._own_places = placements(tree, labels, None)

    def tag(self, documents: Iterable[Document]) -> Iterator[Row]:
        for batch in document_batches(self._model, documents):
            yield from self._rows(batch, tag_batch(self._model, batch, self._workers, self._prune))

    def _rows(self, batch: DocumentBatch, fit: Tags) -> Iterator[Row]:
        starts, lengths = batch.encoded.token_starts(), batch.word_counts()
        mains = fit.mains
        weights = self._weights(fit.mixes, mains)
        columns = pairwise(starts.tolist()), self._topics(weights), self._phrases(batch, fit, starts)
        for number, (document, place, (first, end), topics, phrases) in enumerate(
            zip(batch.documents, self._placements(mains, weights), *columns, strict=True)
        ):
            row: Row = {
                "id": document.id,
                "status": "ok" if first < end else "unknown_words" if lengths[number] else "empty",
                "topics": topics,
                "phrases": phrases,
            }
            if first < end:
                row["topic"], row["topic_label"] = self._ids[place.topic], place.label
            row["fit"] = place.fit if first < end else "none"
            if self._options.tokens:
                row["tokens"] = self._tokens(batch, number, slice(first, end), fit.topics[first:end])
            if document.columns:
                row["columns"] = document.columns
            yield row

    def _weights(self, mixes: Array, mains: Array) -> Array:
        """Gives the weights that are listed, and 0 for the others: [topic, document].

        A light topic hands its weight to its parent, so each listed branch keeps its true total.
        The default limit spares the main topic, so that the tags are those that a breakdown counts.
        """
        weights, parents = np.ascontiguousarray(mixes.T), self._catalogue.tree.parents
        spared = self._rolled[mains] if self._options.min_weight <= TagOptions.min_weight else 0
        for topic in range(len(parents) - 1, 0, -1):
            light = (weights[topic] < self._options.min_weight) & (spared != topic)
            handed = np.where(light | (self._rolled[topic] != topic), weights[topic], 0)
            weights[parents[topic]] += handed
            weights[topic] -= handed
        return weights

    def _topics(self, weights: Array) -> Iterator[list[Row]]:
        """Lists each document's topics, heaviest first."""
        topics, documents = np.nonzero(weights)
        listed = weights[topics, documents]
        order = np.lexsort((-listed, documents))
        scales = _POWERS_OF_TEN[DIGITS - 1 + np.searchsorted(-1 / _POWERS_OF_TEN, -listed)]
        pairs = zip(topics[order].tolist(), (np.rint(listed * scales) / scales)[order].tolist(), strict=True)
        for count in np.bincount(documents, minlength=weights.shape[1]).tolist():
            yield [{"id": self._ids[topic], "weight": weight} for topic, weight in islice(pairs, count)]

    def _phrases(self, batch: DocumentBatch, fit: Tags, starts: Array) -> Iterator[list[Row]]:
        """Lists each document's phrases, commonest first."""
        finder = PhraseFinder(self._catalogue.phrasebook, batch.tokens, batch.forms, fit.topics, fit.links)
        uses = zip(finder.texts, np.array(self._ids)[finder.topics].tolist(), strict=True)
        for count in np.diff(np.searchsorted(finder.firsts, starts)).tolist():
            counted = Counter(islice(uses, count)).most_common() if count else []
            yield [{"text": text, "topic": topic, "count": n} for (text, topic), n in counted]

    def _placements(self, mains: Array, weights: Array) -> Iterator[Placement]:
        parents = self._catalogue.tree.parents
        for document, main in enumerate(mains.tolist()):
            place = self._places[main]
            while place.topic and not weights[place.topic, document]:  # --min-weight has moved it up
                place = self._own_places[parents[place.topic]]
            yield place

    def _tokens(self, batch: DocumentBatch, document: int, span: slice, topics: Array) -> list[Row]:
        tokens, surface = batch.tokens, batch.tokens.surface
        first, end = surface.starts[document : document + 2]
        known = {
            place: {"text": self._model.vocabulary[word], "topic": self._ids[topic]}
            for place, word, topic in zip(tokens.places[span], tokens.words[span], topics, strict=True)
        }
        return [
            known.get(place)
            or {
                "text": self._catalogue.phrasebook.speller.shown(batch.forms[surface.forms[place]]),
                "topic": None,
            }
            for place in first + np.flatnonzero(surface.roles[first:end] & WORD)
        ]
