"""Changes a store: every change to what readers see is one replacement of its index."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from noc_core.errors import InputError
from noc_core.storage import files, lock
from noc_core.storage.model_file import MODEL_FILE, read_model
from noc_core.storage.versions import (
    INDEX_FILE,
    VERSIONS_FOLDER,
    Index,
    Version,
    read_index,
    version_folder,
    write_index,
)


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
        yield read_index(store)


def publish_version(
    store: str, index: Index, version: Version, contents: dict[str, bytes], next_id: int
) -> Index:
    for name, data in contents.items():
        files.publish(files.join(version_folder(store, version.version), name), data)
    index = Index(version.version, next_id, [*index.versions, version])
    write_index(store, index)
    return index


def prune(store: str, index: Index, keep: int) -> None:
    """Deletes older versions, and what a crash left unfinished."""
    kept = index.keeping(keep)
    if kept != index:
        write_index(store, kept)
    for name in files.list_folder(files.join(store, VERSIONS_FOLDER)):
        if name.isdecimal() and not kept.find(int(name)):
            files.remove(files.join(store, VERSIONS_FOLDER, name))
    for name in files.list_folder(store):
        if name.endswith(".draft"):
            files.remove(files.join(store, name))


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
        read_model(files.join(version_folder(store, version.version), MODEL_FILE))  # it must be whole
        write_index(store, replace(index, current=version.version))
    return version.version
