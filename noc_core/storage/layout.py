"""Tells noc's own files in a run or store by their names, since older folders have no list of them."""

import os
import re
from collections.abc import Container

from noc_core.filesystems import files

MODEL_FILE = "model.noc"
CHECKPOINT_FILE = "checkpoint.noc"
METRICS_FILE = "metrics.jsonl"
WORK_FOLDER = "noc-work"
INDEX_FILE = "store.json"
VERSIONS_FOLDER = "versions"
CANDIDATE_FOLDER = "candidate"
VECTORS_FOLDER = "vectors"  # in a store, and in a run's work folder until it has its shards
ATTEMPT_FILE = "attempt"
FIRST_SEEN_FILE = "arrivals.noc"
CHANGES_FILE = "changes.json"


def _any_of(*names: str) -> str:
    return f"({'|'.join(map(re.escape, names))})"


# Patterns of names. A block ends in its digest, and a job's scratch folder in a random number.
DRAFT = r"\.[0-9a-f]{32}\.draft"
BLOCK = r".+-[0-9a-f]{32}"
CANDIDATE_FILES = _any_of(CHECKPOINT_FILE, MODEL_FILE, METRICS_FILE, ATTEMPT_FILE)
VERSION_FILES = _any_of(MODEL_FILE, METRICS_FILE, FIRST_SEEN_FILE, CHANGES_FILE)
_WORK_PARTS = r"corpus|chunks|vectors|summary|hadoop|step-\d{6,}|job-\w+-[0-9a-f]{12}"

# Patterns of the paths that are kept for noc. Either index would make the folder pass for the other kind.
_EITHER = rf"{_any_of(CHECKPOINT_FILE, INDEX_FILE)}|\.lock(-\d+)?"
_RUN = re.compile(rf"({_EITHER}|{_any_of(MODEL_FILE, METRICS_FILE, WORK_FOLDER)})(/.*)?", re.DOTALL)
_STORE = re.compile(
    rf"({_EITHER})(/.*)?"
    rf"|{VERSIONS_FOLDER}(/\d{{6,}}(/{VERSION_FILES}(/.*)?)?)?"
    rf"|{VECTORS_FOLDER}/{BLOCK}"
    rf"|{CANDIDATE_FOLDER}(/({CANDIDATE_FILES}|{WORK_FOLDER})(/.*)?)?",
    re.DOTALL,
)
_OPENING = re.compile(rb'noc \w+ \d+ [0-9a-f]{32}\n|\{\s*"(format|job|recipe)": |process \d+ on ')


def is_run(folder: str) -> bool:
    """Counts even a run that was stopped before its first checkpoint."""
    if files.exists(files.join(folder, CHECKPOINT_FILE)):
        return True
    return files.is_folder(files.join(folder, WORK_FOLDER)) and any(
        name.startswith(".lock") for name in files.list_folder(folder)
    )


def is_store(folder: str) -> bool:
    """Counts a store whose index is damaged, but not a folder of data that happens to hold a store.json."""
    index = files.join(folder, INDEX_FILE)
    if not files.exists(index) or files.is_folder(index):
        return False
    return files.is_folder(files.join(folder, VERSIONS_FOLDER)) or b'"next_id"' in _opening(index)


def keeps(folder: str, inner: str, store: bool | None = None) -> bool:
    """Tells whether the path `inner` of the folder is kept for noc. `store` gives a new folder's kind."""
    if store is not None:
        return bool((_STORE if store else _RUN).fullmatch(inner))
    return bool((_RUN.fullmatch(inner) and is_run(folder)) or (_STORE.fullmatch(inner) and is_store(folder)))


def opens_like_own(path: str) -> bool:
    """Tells whether the content starts as that of a run's or store's files does."""
    return bool(_OPENING.match(_opening(path)))


def _opening(path: str) -> bytes:
    with files.open_binary(path) as stream:
        return stream.read(200)


def remove_own(folder: str, pattern: str = DRAFT) -> None:
    """Deletes drafts and the names that match, and the folder too unless it holds something else."""
    if not files.is_folder(folder):
        return
    names = files.list_folder(folder)
    own = [name for name in names if re.fullmatch(f"{pattern}|{DRAFT}", name)]
    if own == names and not os.path.islink(folder):
        files.remove(folder)
    else:
        for name in own:
            files.remove(files.join(folder, name))


def clear_work(work: str, needed: Container[str] = ()) -> None:
    """Deletes the blocks in a run's work folder, except in the parts that are needed."""
    for name in files.list_folder(work) if files.is_folder(work) else ():
        if name not in needed and re.fullmatch(_WORK_PARTS, name):
            remove_own(files.join(work, name), BLOCK)
    remove_own(work)
