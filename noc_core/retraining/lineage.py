"""Matches a version's topics to the last one's, and says what changed (docs/retraining.md, "Topic ids")."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.preprocessing import normalize

from noc_core.analysis.coherence import scored_words
from noc_core.analysis.phrases import Phrase, Phrasebook
from noc_core.arrays import Array, starts_of, sum_by
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.models.model import Model
from noc_core.models.ngrams import Ngrams
from noc_core.retraining.translation import word_numbers

FORMAT = 1
CHANGES_FILE = "changes.json"
KINDS = ("kept", "born", "merged", "retired", "moved")
SAME_TOPIC = 0.5  # cosine of word counts
MERGED_SHARE = 0.5  # of a lost topic's tokens that one other topic must have gained
SHOWN_WORDS = 5
LEADING_PHRASES = 10
NEW_PHRASE_COUNT = 3
NEW_PHRASE_GROWTH = 4  # a leading phrase is new to its topic if its count grew more than this many times

Topic = dict[str, Any]


def inherit_ids(model: Model, last: Model | None, next_id: int) -> tuple[Model, dict[str, list[Topic]]]:
    """The model with lasting ids, the new ones counting from `next_id`, and the changes by kind."""
    ids = np.full(len(model.parameters.tree), -1)
    similarities: dict[int, float] = {}
    heirs: dict[int, int] = {}
    if last is not None:
        before, after = _word_counts(last, model)
        cosines = (normalize(before) @ normalize(after).T).toarray()
        old, new = _match(cosines)
        ids[new] = last.ids[old]
        similarities = dict(zip(ids[new].tolist(), cosines[old, new].tolist(), strict=True))
        heirs = {int(last.ids[lost]): heir for lost, heir in _heirs(before, after, old, new).items()}
    ids[ids < 0] = next_id + np.arange(np.count_nonzero(ids < 0))
    model = replace(model, ids=ids)
    merged_into = {lost: int(ids[heir]) for lost, heir in heirs.items()}
    phrases = _new_phrases(model, last)
    return model, _changes(_topics(last) if last else {}, _topics(model), similarities, merged_into, phrases)


def _word_counts(*models: Model) -> list[sparse.csr_matrix]:
    """[topic, word] over the words of all, so that a topic overrun by new words is another topic."""
    stop_words = {word for model in models for word in model.stop_words}
    vocabulary = list(
        dict.fromkeys(word for model in models for word in model.vocabulary if word not in stop_words)
    )
    matrices = []
    for model in models:
        topics, words, tokens = model.seating.counts.unigrams()
        columns = word_numbers(model.vocabulary, vocabulary)[words] + 1
        shape = (len(model.parameters.tree), len(vocabulary) + 1)
        matrices.append(sparse.csr_matrix((tokens * (columns > 0.0), (topics, columns)), shape, float))
    return matrices


def _match(cosines: Array) -> tuple[Array, Array]:
    """Pairs of an old and a new topic. The root is always the root."""
    # Squares keep one close pair from being given up for two loose ones.
    scores = np.where(cosines >= SAME_TOPIC, cosines**2, 0)[1:, 1:]
    old, new = linear_sum_assignment(scores, maximize=True)
    alike = scores[old, new] > 0
    return np.append(0, old[alike] + 1), np.append(0, new[alike] + 1)


def _heirs(before: sparse.csr_matrix, after: sparse.csr_matrix, old: Array, new: Array) -> dict[int, int]:
    """For each lost topic whose words another has gained, that topic."""
    inherited = sparse.csr_matrix((np.ones(len(old)), (new, old)), (after.shape[0], before.shape[0])) @ before
    gains = (after - inherited).maximum(0).tocsc()
    heirs = {}
    for lost in np.setdiff1d(np.arange(before.shape[0]), old).tolist():
        row = before[lost]
        taken = np.minimum(gains[:, row.indices].toarray(), row.data).sum(axis=1)
        if taken.max() > MERGED_SHARE * row.sum():
            heirs[lost] = int(taken.argmax())
    return heirs


def _topics(model: Model) -> dict[int, Topic]:
    ids, sizes, parents = model.ids.tolist(), model.topic_sizes(), model.parameters.tree.parents
    words = scored_words(model.seating.counts, len(ids))
    return {
        topic_id: {
            "parent": ids[parents[topic]] if topic else None,
            "share": float(sizes[topic] / sizes.sum()),
            "words": [model.vocabulary[word] for word in words[topic][:SHOWN_WORDS]],
        }
        for topic, topic_id in enumerate(ids)
    }


def _new_phrases(model: Model, last: Model | None) -> dict[int, list[str]]:
    book = Phrasebook(model)
    leading = [
        (topic_id, phrase)
        for topic, topic_id in enumerate(model.ids.tolist())
        for phrase in islice(book.best(topic), LEADING_PHRASES)
        if phrase.occurrences >= NEW_PHRASE_COUNT
    ]
    before = _earlier_counts(leading, model, last) if last and leading else np.zeros(len(leading))
    phrases: dict[int, list[str]] = {}
    for (topic_id, phrase), count in zip(leading, before, strict=True):
        if phrase.occurrences > NEW_PHRASE_GROWTH * count:
            phrases.setdefault(topic_id, []).append(book.text(phrase.words))
    return phrases


def _earlier_counts(phrases: list[tuple[int, Phrase]], model: Model, last: Model) -> Array:
    """Of each phrase's rarest n-gram, in the last version's topic with the same id."""
    old_words = word_numbers(model.vocabulary, last.vocabulary) % (len(last.vocabulary) + 1)
    old_topics = {topic_id: topic for topic, topic_id in enumerate(last.ids.tolist())}
    words = np.concatenate([phrase.words for _, phrase in phrases])
    starts = starts_of([len(phrase.words) for _, phrase in phrases])
    runs = EncodedDocuments(old_words[words], starts, np.arange(len(starts)))
    topics = np.array([old_topics.get(topic_id, len(old_topics)) for topic_id, _ in phrases])
    counts = last.seating.counts
    wanted, rows = Ngrams.number(
        topics[runs.document_of_token()], runs.words, runs.places() > 0, counts.ngrams.order
    )
    both, places = Ngrams.union([counts.ngrams, wanted])
    held, asked = np.split(places, [len(counts.ngrams)])
    occurrences = sum_by(held, counts.occurrences, len(both))[asked]
    return np.minimum.reduceat(occurrences[rows.max(axis=1)], starts[:-1])


def _changes(
    before: dict[int, Topic],
    after: dict[int, Topic],
    similarities: dict[int, float],
    heirs: dict[int, int],
    phrases: dict[int, list[str]],
) -> dict[str, list[Topic]]:
    changes: dict[str, list[Topic]] = {kind: [] for kind in KINDS}
    for topic_id in sorted(before | after):
        old, new = before.get(topic_id, {}), after.get(topic_id, {})
        entry = {
            "id": topic_id,
            "words": (new or old)["words"],
            "share": round(new.get("share", 0.0), 6),
            "share_change": round(new.get("share", 0.0) - old.get("share", 0.0), 6),
        }
        if new:
            entry["new_phrases"] = phrases.get(topic_id, [])
        if old and new:
            changes["kept"].append(entry | {"similarity": round(similarities[topic_id], 3)})
            if old["parent"] != new["parent"]:
                changes["moved"].append({"id": topic_id, "from": old["parent"], "to": new["parent"]})
        elif new:
            changes["born"].append(entry | {"parent": new["parent"]})
        elif topic_id in heirs:
            changes["merged"].append(entry | {"into": heirs[topic_id]})
        else:
            changes["retired"].append(entry)
    return changes
