"""Publishes an edited model as a store's next version."""

from dataclasses import replace

from noc_core.editing.edits import Edits, edit_model
from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.model.model_file import read_model
from noc_core.retraining.changes import list_changes
from noc_core.retraining.store import check_whole, open_store, publish_version
from noc_core.storage.layout import FIRST_SEEN_FILE, METRICS_FILE
from noc_core.storage.versions import Version, now, version_folder
from noc_core.topics.catalogue import catalogue_of


def edit_store(store: str, edits: Edits) -> Version:
    """Skips the gate, since edits do not change the sampler's model."""
    store = files.absolute(store)
    with open_store(store) as index:
        if not (current := index.find(index.current)):
            raise InputError(f"{store} has no version yet. Publish one with `noc retrain`.")
        check_whole(store, index, current.version)
        folder = version_folder(store, current.version)
        last = read_model(folder)
        model = edit_model(last, edits, index.next_id)
        changes = list_changes(model, last)
        version = replace(
            current,
            version=index.next_number,
            previous=current.version,
            published=now(),
            start="edit",
            topics=len(catalogue_of(model)),
            previous_perplexity=current.perplexity,
            changes={kind: len(topics) for kind, topics in changes.items()},
            overridden=[],
        )
        paths = {name: files.join(folder, name) for name in (FIRST_SEEN_FILE, METRICS_FILE)}
        kept = {name: files.read(path) for name, path in paths.items() if files.exists(path)}
        publish_version(store, index, version, model, changes, kept)
    return version
