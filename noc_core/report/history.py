"""What a run or store keeps beside its model: the sampler's curves, and what a retraining changed."""

import json
import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.storage.layout import CHANGES_FILE, METRICS_FILE, MODEL_FILE
from noc_core.storage.versions import read_index
from noc_core.text.personal_data import holds_personal_data
from noc_core.topics.catalogue import Catalogue

log = logging.getLogger(__name__)

CHANGE_KINDS = ("born", "merged", "retired", "moved", "kept")
PLOTTED = {
    "log_likelihood": "Log-likelihood",
    "topics": "Topics",
    "root_share": "Root's share of tokens",
    "acceptance": "Accepted proposals",
    "alpha": "Tree concentration",
}


def history_data(model_file: str, catalogue: Catalogue) -> dict[str, Any]:
    return {
        "plots": _beside(model_file, METRICS_FILE, _plots) or [],
        "changes": _beside(model_file, CHANGES_FILE, lambda data: _changes(data, model_file, catalogue)),
    }


def _beside(model_file: str, name: str, parse: Callable[[bytes], Any]) -> Any:
    if not model_file.endswith(f"/{MODEL_FILE}"):  # a renamed copy's neighbours are not its own
        return None
    path = model_file.removesuffix(MODEL_FILE) + name
    try:
        return parse(files.read(path))
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError):
        log.warning(f"{path} is damaged or from a newer noc, so the report leaves it out.")
        return None


def _plots(data: bytes) -> list[dict[str, Any]]:
    lines = [json.loads(line) for line in data.splitlines() if line.strip()]
    plots = []
    for key, title in PLOTTED.items():
        # Of the jobs at one sweep, the last has the say.
        values = {int(line["sweeps"]): line[key] for line in lines if "sweeps" in line and key in line}
        points = [(sweeps, value) for sweeps, value in values.items() if value and np.isfinite(value)]
        if len(points) > 1:
            plots.append({"title": title, "points": points})
    return plots


def _changes(data: bytes, model_file: str, catalogue: Catalogue) -> dict[str, Any] | None:
    """An earlier release may have listed more than may be shown, and a drop is listed as an ending."""
    changes = json.loads(data)
    if changes["format"] != 1:
        raise ValueError("unknown format")
    if changes["previous"] is None:
        return None
    if not _is_retrained(model_file, changes["version"]):
        changes["retired"] = []
    withheld, dropped = catalogue.disclosure.withheld_words(), set(catalogue.dropped_ids)
    phrases = set(map(catalogue.phrasebook.speller.plain, catalogue.disclosure.phrases.written))
    shown = {key: changes[key] for key in ("version", "previous")}
    for kind in CHANGE_KINDS:
        shown[kind] = [
            topic
            | {
                "words": [
                    word
                    for word in topic.get("words", ())
                    if word not in withheld and not holds_personal_data(word)
                ],
                "new_phrases": [phrase for phrase in topic.get("new_phrases", ()) if phrase in phrases],
            }
            for topic in changes[kind]
            if topic["id"] not in dropped
        ]
    return shown


def _is_retrained(model_file: str, number: int) -> bool:
    """Tells whether its store says that this version came from a retrain, and not from an edit."""
    try:
        version = read_index(model_file.rsplit("/", 3)[0]).find(number)
    except InputError:
        return False
    return version is not None and version.start != "edit"
