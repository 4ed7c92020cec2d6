"""What a run or store keeps beside its model: the sampler's curves, and what a retraining changed."""

import json
import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from noc_core.filesystems import files
from noc_core.report.changes import edits_data, retrain_data, store_of, versions_since_retrain
from noc_core.storage.layout import CHANGES_FILE, METRICS_FILE, MODEL_FILE
from noc_core.storage.versions import version_folder
from noc_core.topics.catalogue import Catalogue

log = logging.getLogger(__name__)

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
    def read(number: int) -> dict[str, Any]:
        path = files.join(version_folder(store_of(model_file), number), CHANGES_FILE)
        changes = own if number == own["version"] else json.loads(files.read(path))
        if changes["format"] != 1:
            raise ValueError("unknown format")
        return changes

    own = json.loads(data)
    retrain, edited = versions_since_retrain(model_file, own["version"])
    last = read(retrain) if retrain else None
    shown = retrain_data(last, catalogue) if last and last["previous"] else None
    edits = [edit for each in map(read, edited) if each["previous"] for edit in edits_data(each, catalogue)]
    return {"retrain": shown, "edits": edits} if shown or edits else None
