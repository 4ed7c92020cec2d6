"""Matches a version's topics to the last one's, and says what changed (docs/retraining.md, "Topic ids")."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.preprocessing import normalize

from noc_core.analysis.topics import describe_topics
from noc_core.arrays import Array
from noc_core.models.model import Model
from noc_core.retraining.translation import word_numbers

FORMAT = 1
CHANGES_FILE = "changes.json"
KINDS = ("kept", "born", "merged", "retired", "moved")
SAME_TOPIC = 0.5  # cosine of word counts
MERGED_SHARE = 0.5  # of a lost topic's tokens that one other topic must have gained
SHOWN_WORDS, SHOWN_PHRASES = 5, 10
KNOWN_PHRASES = 50  # a phrase is new to a topic if it was not among this many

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
    return model, _changes(_topics(last) if last else {}, _topics(model), similarities, merged_into)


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
    described = describe_topics(model, KNOWN_PHRASES)
    tokens = sum(topic["tokens"] for topic in described)
    return {topic["id"]: topic | {"share": topic["tokens"] / tokens} for topic in described}


def _changes(
    before: dict[int, Topic], after: dict[int, Topic], similarities: dict[int, float], heirs: dict[int, int]
) -> dict[str, list[Topic]]:
    changes: dict[str, list[Topic]] = {kind: [] for kind in KINDS}
    for topic_id in sorted(before | after):
        old, new = before.get(topic_id, {}), after.get(topic_id, {})
        entry = {
            "id": topic_id,
            "words": _texts(new or old, "words")[:SHOWN_WORDS],
            "share": round(new.get("share", 0.0), 6),
            "share_change": round(new.get("share", 0.0) - old.get("share", 0.0), 6),
        }
        if new:
            known = _texts(old, "phrases")
            entry["new_phrases"] = [
                text for text in _texts(new, "phrases")[:SHOWN_PHRASES] if text not in known
            ]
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


def _texts(topic: Topic, kind: str) -> list[str]:
    return [entry["text"] for entry in topic.get(kind, [])]
