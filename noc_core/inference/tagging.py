"""Each document's topics and phrases, in the shape of `noc infer`."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.aspects.finding import AspectFinder
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.inference.batches import DocumentBatch, document_batches
from noc_core.inference.classifier import LEAST_CONFIDENCE, Choices, Classifier, CutDocuments
from noc_core.inference.draws import Draws
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.mixes import heavy_mixes
from noc_core.inference.model_predictor import predictor_of
from noc_core.inference.placements import Placement, placements
from noc_core.inference.predictor import Predictor
from noc_core.meaning.vectors import Embeddings
from noc_core.model.arrangement import DROPPED
from noc_core.model.model import Model
from noc_core.phrases.finder import PhraseFinder
from noc_core.reading.documents import Document
from noc_core.text.forms import WORD
from noc_core.text.typos import Typos
from noc_core.threads import Threads
from noc_core.topics.catalogue import catalogue_of
from noc_core.topics.labels import label_topics
from noc_core.topics.literal import with_claims

THREAD_TOKENS = 5000  # fewer would not repay setting a thread's part up
SHORT_WORDS = 30  # in a longer text, a few typos change little
DIGITS = 5  # of a weight
_POWERS_OF_TEN = np.array([float(10**power) for power in range(300)])

Row = dict[str, Any]
Found = TypeVar("Found")


@dataclass(frozen=True)
class TagOptions:
    level: int | None = None  # to which deeper topics are rolled up
    min_weight: float = 0.01
    tokens: bool = False
    min_confidence: float = LEAST_CONFIDENCE


class MainTopics(NamedTuple):
    topics: Array  # [document]: its number in the model's catalogue, or the root for none
    confidences: Array  # [document]
    dropped: Array  # [document]: whether it belongs to a dropped topic
    claimed: Array  # [document]: whether a guide's seed word has decided its topic
    draws: Draws  # of the learnt topics, that the choice counts for in its mix
    embeddings: Embeddings | None  # if the model has meaning


class Tags(NamedTuple):
    mains: MainTopics
    draws: Draws  # of the learnt topics
    topics: Array  # [token]: its number in the catalogue
    links: Array  # [token]: whether it continues a phrase


def tag_batch(
    model: Model, batch: DocumentBatch, workers: int, prune: int = 1, least: float = LEAST_CONFIDENCE
) -> Tags:
    mains = choose_topics(model, batch, workers, least)
    fits = _in_threads(DocumentFitter.fit, predictor_of(model, prune), batch.encoded, mains.draws, workers)
    return Tags(
        mains,
        Draws.concatenate([each.draws for each in fits]),
        catalogue_of(model).shown_as[np.concatenate([each.topics for each in fits])],
        np.concatenate([each.links for each in fits]),
    )


def infer_draws(model: Model, batch: DocumentBatch, workers: int) -> Draws:
    given = choose_topics(model, batch, workers).draws
    return Draws.concatenate(
        _in_threads(DocumentFitter.draws, predictor_of(model), batch.encoded, given, workers)
    )


def choose_topics(
    model: Model, batch: DocumentBatch, workers: int = 1, least: float = LEAST_CONFIDENCE
) -> MainTopics:
    """A document with less than the `least` confidence gets none.

    The learnt tree decides, so that an edit moves no document but those of the topics that it names.
    """
    catalogue = catalogue_of(model)
    choices, embeddings = _classify(model, batch, workers)
    if model.meaning and model.meaning.embedder:
        choices = _without_typos(model, batch, choices, workers)
    topics = np.where(
        catalogue.is_dropped(choices.mains), DROPPED, catalogue.shown_as[choices.confident(least)]
    )
    topics, claimed = catalogue.literal.claim(topics, batch.tokens.surface, batch.forms)
    confidences = np.where(claimed, 1, choices.confidences)
    return MainTopics(
        topics.clip(0), confidences, topics == DROPPED, claimed, Draws.of(choices.draws), embeddings
    )


def _classify(model: Model, batch: DocumentBatch, workers: int) -> tuple[Choices, Embeddings | None]:
    if Classifier not in model.derived:
        model.derived[Classifier] = Classifier.of(model.leaf_words, len(model.vocabulary), model.meaning)
    embeddings = model.meaning.embed(batch.embedded, workers) if model.meaning else None
    cut = CutDocuments.of(batch.encoded, batch.word_counts(), embeddings, int(model.sizes.sum()))
    return model.derived[Classifier].choose(cut, model.parameters, model.calibration), embeddings


def _without_typos(model: Model, batch: DocumentBatch, choices: Choices, workers: int) -> Choices:
    """Reads a short text that would be refused once more, since a typo misleads an embedder too."""
    if Typos not in model.derived:
        model.derived[Typos] = Typos(model.text_rules, model.vocabulary)
    doubted = np.flatnonzero((choices.confidences < LEAST_CONFIDENCE) & (batch.word_counts() <= SHORT_WORDS))
    texts = {row: batch.embedded[row].text or "" for row in doubted.tolist()}
    mended = {row: new for row, text in texts.items() if (new := model.derived[Typos].mend(text)) != text}
    rows = iter(mended)
    for part in document_batches(model, (Document("", text) for text in mended.values())):
        choices = choices.bettered(
            np.fromiter(rows, int, len(part.documents)), _classify(model, part, workers)[0]
        )
    return choices


def _in_threads(
    work: Callable[[DocumentFitter], Found],
    predictor: Predictor,
    documents: EncodedDocuments,
    given: Draws,
    workers: int,
) -> list[Found]:
    """Gives each thread a stretch of the documents, which changes no result."""

    def fit(rows: Array) -> Found:
        return work(DocumentFitter(predictor, documents.select(rows), given.select(rows)))

    tokens = len(documents.words)
    threads = max(min(workers, tokens // THREAD_TOKENS), 1)
    cuts = np.searchsorted(documents.token_starts(), tokens * np.arange(1, threads) / threads)
    if predictor.is_large():
        _ = predictor.subtrees  # or each thread would build its own
    return Threads(threads).map(fit, np.split(np.arange(len(documents)), cuts))


class Tagger:
    def __init__(self, model: Model, options: TagOptions, workers: int = 1, prune: int = 1) -> None:
        self._model, self._options, self._workers, self._prune = model, options, workers, prune
        self._catalogue = catalogue = catalogue_of(model)
        tree = catalogue.tree
        self._rolled = np.arange(len(tree)) if options.level is None else tree.ancestors_at(options.level)
        self._levels = tree.levels()
        self._ids = [catalogue.ids[topic] for topic in self._rolled]
        labels = label_topics(catalogue)
        self._places = placements(tree, labels, options.level)
        self._own_places = placements(tree, labels, None)
        self._aspects = AspectFinder(model, workers)

    def tag(self, documents: Iterable[Document]) -> Iterator[Row]:
        for batch in document_batches(self._model, documents, texts=bool(self._model.aspects)):
            tags = tag_batch(self._model, batch, self._workers, self._prune, self._options.min_confidence)
            yield from self._rows(batch, tags)

    def _rows(self, batch: DocumentBatch, fit: Tags) -> Iterator[Row]:
        starts, lengths = batch.encoded.token_starts(), batch.word_counts()
        is_known = (np.diff(starts) > 0) | (np.diff(fit.draws.starts) > 0)  # by a word, or by its vector
        is_known |= fit.mains.claimed
        aspects = self._aspects.listed(batch.documents, fit.mains.dropped)
        confidences = fit.mains.confidences.tolist()
        columns = pairwise(starts.tolist()), self._topics(fit), self._phrases(batch, fit, starts)
        for number, (document, (first, end), (place, topics), phrases) in enumerate(
            zip(batch.documents, *columns, strict=True)
        ):
            row: Row = {
                "id": document.id,
                "status": "ok" if is_known[number] else "unknown_words" if lengths[number] else "empty",
                "topics": topics,
                "phrases": phrases,
            }
            if is_known[number]:
                row["topic"], row["topic_label"] = self._ids[place.topic], place.label
            row["fit"] = place.fit if is_known[number] else "none"
            row["confidence"] = confidences[number]
            if self._options.tokens:
                row["tokens"] = self._tokens(batch, number, slice(first, end), fit.topics[first:end])
            if document.columns:
                row["columns"] = document.columns
            yield row | aspects[number]

    def _topics(self, fit: Tags) -> Iterator[tuple[Placement, list[Row]]]:
        """Places each document, and lists its topics, heaviest first."""
        predictor, least = predictor_of(self._model, self._prune), self._options.min_weight
        heavy = int(1 / max(least, 1 / len(predictor.parents)))  # topics that can have that weight
        for documents in fit.draws.pieces(max(heavy, 1)):
            mains = fit.mains.topics[documents]
            mixes = heavy_mixes(self._catalogue, predictor, fit.draws.select(documents), least)
            listed = self._listed(with_claims(mixes, mains, fit.mains.claimed[documents]), mains)
            order = np.lexsort((listed.col, -listed.data, listed.row))
            scales = _POWERS_OF_TEN[DIGITS - 1 + np.searchsorted(-1 / _POWERS_OF_TEN, -listed.data)]
            rounded = np.rint(listed.data * scales) / scales
            pairs = zip(listed.col[order].tolist(), rounded[order].tolist(), strict=True)
            counts = np.bincount(listed.row, minlength=len(mains))
            for main, count in zip(mains.tolist(), counts.tolist(), strict=True):
                weights = dict(islice(pairs, count))
                rows = [{"id": self._ids[topic], "weight": weight} for topic, weight in weights.items()]
                yield self._placement(main, weights), rows

    def _listed(self, mixes: sparse.csr_matrix, mains: Array) -> sparse.coo_matrix:
        """Keeps the weights that are listed.

        A light topic hands its weight to its parent, so each listed branch keeps its true total.
        The default limit spares the main topic, so that the tags are those that a breakdown counts.
        """
        weights, parents, least = mixes.tocoo(), self._catalogue.tree.parents, self._options.min_weight
        spared = self._rolled[mains] if least <= TagOptions.min_weight else np.zeros_like(mains)
        for level in range(self._levels.max(), 0, -1):
            topics = weights.col
            light = (weights.data < least) & (spared[weights.row] != topics)
            hands = (self._levels[topics] == level) & (light | (self._rolled[topics] != topics))
            places = weights.row, np.where(hands, parents[topics], topics)
            weights = sparse.csr_matrix((weights.data, places), weights.shape).tocoo()
        weights.eliminate_zeros()
        return weights

    def _phrases(self, batch: DocumentBatch, fit: Tags, starts: Array) -> Iterator[list[Row]]:
        """Lists each document's phrases, commonest first."""
        finder = PhraseFinder(self._catalogue.phrasebook, batch.tokens, batch.forms, fit.topics, fit.links)
        uses = zip(finder.texts, np.array(self._ids)[finder.topics].tolist(), strict=True)
        for count in np.diff(np.searchsorted(finder.firsts, starts)).tolist():
            counted = Counter(islice(uses, count)).most_common() if count else []
            yield [{"text": text, "topic": topic, "count": n} for (text, topic), n in counted]

    def _placement(self, main: int, listed: Container[int]) -> Placement:
        place = self._places[main]
        while place.topic and place.topic not in listed:  # --min-weight has moved it up
            place = self._own_places[self._catalogue.tree.parents[place.topic]]
        return place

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
