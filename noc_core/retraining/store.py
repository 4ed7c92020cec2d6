"""Changes a store: every change to what readers see is one replacement of its index."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, cast

from noc_core.errors import InputError
from noc_core.filesystems import files, lock
from noc_core.model.model import Model
from noc_core.model.model_file import open_model_file, write_model
from noc_core.retraining.first_seen import FirstSeen
from noc_core.retraining.old_stores import migrated
from noc_core.storage.blocks import Block, unpack
from noc_core.storage.layout import (
    CHANGES_FILE,
    FIRST_SEEN_FILE,
    INDEX_FILE,
    MODEL_FILE,
    VERSION_FILES,
    VERSIONS_FOLDER,
    remove_own,
)
from noc_core.storage.versions import (
    Index,
    Rejection,
    Version,
    read_index,
    version_folder,
    write_index,
)
from noc_core.topics.catalogue import catalogue_of

CHANGES_FORMAT = 1


@contextmanager
def open_store(store: str) -> Iterator[Index]:
    """Holds the store's lock, and makes the store if the folder is empty or missing."""
    if files.exists(store) and not files.is_folder(store):
        raise InputError(f"{store} is a file, and a store needs a folder. Name STORE first, and then INPUT.")
    names = [name for name in files.list_folder(store) if not name.startswith((".", "lost+found"))]
    if names and INDEX_FILE not in names:
        raise InputError(f"{store} holds {names[0]} but no {INDEX_FILE}. Give a store, or a new folder.")
    with lock.hold(store):
        if not files.exists(files.join(store, INDEX_FILE)):
            write_index(store, Index())
        yield migrated(store, read_index(store))


def publish_version(
    store: str,
    index: Index,
    version: Version,
    model: Model,
    changes: dict[str, Any],
    others: dict[str, bytes],
) -> Index:
    """`others` are the version's other files."""
    heading = {"format": CHANGES_FORMAT, "version": version.version, "previous": version.previous}
    listed = json.dumps(heading | changes, ensure_ascii=False).encode() + b"\n"
    write_model(files.join(version_folder(store, version.version), MODEL_FILE), model)
    for name, data in {CHANGES_FILE: listed, **others}.items():
        files.publish(files.join(version_folder(store, version.version), name), data)
    next_id = max(index.next_id, int(model.ids.max()) + 1, max(catalogue_of(model).ids) + 1)
    index = replace(index, current=version.version, next_id=next_id, versions=[*index.versions, version])
    write_index(store, index)
    return index


def drop_old_versions(store: str, index: Index, keep: int) -> None:
    """Deletes older versions, and what a crash left unfinished."""
    kept = index.keeping(keep)
    if kept != index:
        write_index(store, kept)
    for name in files.list_folder(files.join(store, VERSIONS_FOLDER)):
        if name.isdecimal() and 0 < int(name) <= index.next_number and not kept.find(int(name)):
            remove_own(version_folder(store, int(name)), VERSION_FILES)
    remove_own(store)


def read_part(store: str, number: int, cls: type[Block]) -> Block | None:
    """Opens a version's `Model` or `FirstSeen`. Gives None if that file is missing or damaged."""
    with suppress(InputError):
        return _read_part(store, number, cls)
    return None


def _read_part(store: str, number: int, cls: type[Block]) -> Block:
    path = files.join(version_folder(store, number), MODEL_FILE if cls is Model else FIRST_SEEN_FILE)
    try:
        if cls is not Model:
            return unpack(cls, files.read(path), path)
        model = open_model_file(path)
        model.sections.check()
        return cast(Block, model)
    except FileNotFoundError:
        raise InputError(f"{path} is missing. Restore it from a copy.") from None


def damage(store: str, number: int) -> str | None:
    """Tells what is wrong with the version's files, if anything."""
    try:
        _read_part(store, number, Model)
        _read_part(store, number, FirstSeen)
    except InputError as error:
        return str(error)
    return None


def check_whole(store: str, index: Index, number: int) -> None:
    """Refuses a damaged version, and names only remedies that this store allows."""
    if not (cause := damage(store, number)):
        return
    whole = next((each.version for each in reversed(index.versions) if not damage(store, each.version)), None)
    remedies = [f"take a whole version with `noc rollback {shlex.quote(store)} {whole}`"] if whole else []
    if index.current and damage(store, index.current):
        remedies.append("train a new one with `noc retrain --from-scratch`")
    raise InputError(f"Version {number} cannot be read: {cause}\nOr {', or '.join(remedies)}.")


def roll_back(store: str, number: int | None) -> int:
    """Makes the version current; by default, the one that the current version replaced."""
    read_index(store)  # before the lock, which would create a mistyped folder
    with open_store(store) as index:
        current = index.find(index.current)
        version = index.find(current.previous if current and number is None else number)
        if version is None:
            wanted = "earlier version" if number is None else f"version {number}"
            listed = ", ".join(str(version.version) for version in index.versions) or "none"
            raise InputError(f"{store} has no {wanted} to go back to. Name one of those it keeps: {listed}.")
        check_whole(store, index, version.version)
        assert current is not None
        rejections = _rejections_after(store, index, current, version)
        if "keep" in current.settings:  # an earlier, lower number would delete versions
            index = index.with_settings(
                version.version, version.settings | {"keep": current.settings["keep"]}
            )
        write_index(store, replace(index, current=version.version, rejections=rejections))
    return version.version


def _rejections_after(store: str, index: Index, left: Version, restored: Version) -> list[Rejection]:
    """A damaged version is left for its damage, so its corpus may be trained on again."""
    line = index.ancestry(restored)
    standing = [
        rejection
        for rejection in index.rejections
        if rejection.rejected.version not in {version.version for version in line}
    ]
    return standing + [
        Rejection(version, restored)
        for version in index.ancestry(left)
        if version not in line and version.differs_from(restored) and not damage(store, version.version)
    ]
