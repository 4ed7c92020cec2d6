"""What a store's last retrain changed, and the edits since."""

from contextlib import suppress
from typing import Any

import numpy as np

from noc_core.errors import InputError
from noc_core.model.model import Model
from noc_core.model.model_file import read_model
from noc_core.report.endings import Endings
from noc_core.storage.versions import read_index, version_folder
from noc_core.text.personal_data import holds_personal_data
from noc_core.topics.catalogue import Catalogue

SUCCESSORS = 3  # that are named for an ended topic

Topic = dict[str, Any]


def store_of(model_file: str) -> str:
    return model_file.rsplit("/", 3)[0]


def versions_since_retrain(model_file: str, number: int) -> tuple[int | None, list[int]]:
    """Finds the retrain that this version rests on, if the store still has it, and the edits after it."""
    with suppress(InputError):  # the version was copied out of its store
        index = read_index(store_of(model_file))
        if version := index.find(number):
            line = index.ancestry(version)
            retrain = next((each.version for each in line if each.start != "edit"), None)
            return retrain, [each.version for each in reversed(line) if each.version > (retrain or 0)]
    return None, [number]


def retrain_data(changes: dict[str, Any], catalogue: Catalogue) -> dict[str, Any]:
    """An earlier release may have listed more than may be shown, and did not count documents."""
    shown, withheld = set(catalogue.ids), catalogue.disclosure.withheld_words()
    phrases = set(map(catalogue.phrasebook.speller.plain, catalogue.disclosure.phrases.written))

    def lasting(topic: Topic) -> Topic:
        new = [phrase for phrase in topic["new_phrases"] if phrase in phrases]
        return {"id": topic["id"], "change": topic.get("document_share_change"), "phrases": new}

    def ended(topic: Topic) -> Topic:
        words = [word for word in topic["words"] if word not in withheld and not holds_personal_data(word)]
        into = [topic["into"]] if topic.get("into") in shown - {0} else _holders(words, catalogue)
        return {"id": topic["id"], "words": words, "into": into, "change": topic.get("document_share_change")}

    gone = changes["merged"] + changes["retired"]
    return {
        "version": changes["version"],
        "previous": changes["previous"],
        "born": [lasting(topic) for topic in changes["born"] if topic["id"] in shown],
        "kept": [lasting(topic) for topic in changes["kept"] if topic["id"] in shown and topic["id"]],
        "moved": [move for move in changes["moved"] if {move["id"], move["to"]} <= shown],
        "ended": [ended(topic) for topic in gone if topic["id"] not in catalogue.dropped_ids],
    }


def edits_data(changes: dict[str, Any], catalogue: Catalogue) -> list[dict[str, Any]]:
    """Lists one version's edits. A topic that they removed is told by its id alone, as it may be dropped."""
    shown = set(catalogue.ids)
    edits = [
        *({"kind": "name", "id": topic["id"]} for topic in changes["kept"] if topic.get("renamed")),
        *({"kind": "move", "id": move["id"], "to": move["to"]} for move in changes["moved"]),
        *({"kind": "add", "id": topic["id"], "to": topic["parent"]} for topic in changes["born"]),
        *({"kind": "merge", "id": topic["id"], "to": topic["into"]} for topic in changes["merged"]),
        *({"kind": "remove", "id": topic["id"]} for topic in changes["retired"]),
    ]
    return [edit for edit in edits if edit["id"] in shown or edit["kind"] in ("merge", "remove")]


def endings_of(model: Model, model_file: str, changes: dict[str, Any] | None) -> Endings | None:
    """Gives None if no topic ended, or if the version before is gone or cannot tag the same documents."""
    if not (retrain := changes and changes["retrain"]) or not retrain["ended"]:
        return None
    try:
        earlier = read_model(version_folder(store_of(model_file), retrain["previous"]))
    except InputError:
        return None
    now = model.meaning
    if earlier.meaning and not (now and earlier.meaning.takes(now.embedder, len(now.centre))):
        return None
    return Endings(earlier, [topic["id"] for topic in retrain["ended"]])


def _holders(words: list[str], catalogue: Catalogue) -> list[int]:
    """Finds the topics that now have most of these words' uses."""
    uses = catalogue.word_tokens[1:, [n for n, word in enumerate(catalogue.vocabulary) if word in words]]
    shares = (uses.toarray() / np.asarray(uses.sum(axis=0)).clip(1)).sum(axis=1)
    best = np.argsort(-shares, kind="stable")[:SUCCESSORS]
    return [catalogue.ids[topic + 1] for topic in best if shares[topic] > shares.max() / 2]
