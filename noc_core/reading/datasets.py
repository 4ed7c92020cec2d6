"""Reads what the folders around a file say about it: its partition, and whether it may be read at all."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from noc_core.errors import InputError, NocError
from noc_core.filesystems import files

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_TABLE_FILE = re.compile(r"\.(parquet|orc|avro)$|/bucket_\d+(_\d+)?$")
_HIVE_DELTA = re.compile(r"/((delete_)?delta_\d{7,}_\d{7,}(_\w+)?|base_\d{7,}(_v\d+)?)$")


def partition_of(path: str) -> dict[str, str]:
    """Returns the columns that folders such as year=2020 give."""
    pairs = (folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder)
    return {unquote(name): "" if value == _NULL_PARTITION else unquote(value) for name, value in pairs}


def check_finished(folder: str, names: Collection[str]) -> None:
    if "_temporary" in names and "_SUCCESS" not in names:
        raise InputError(
            f"{folder}: it has _temporary and no _SUCCESS, so the job that writes it is still running or has "
            "failed. Wait for the job or run it again; if the files are whole, delete _temporary."
        )


def check_current(paths: Iterable[str]) -> None:
    """Refuses the files of an unfinished job, and of a table that keeps old rows, however they are named."""
    jobs, tables = set[str](), set[str]()
    for path in paths:
        for folder in _folders_above(path):
            jobs.add(folder)
            if "=" not in posixpath.basename(folder):
                break
        if _TABLE_FILE.search(path):
            tables.update(_folders_above(files.identity(path)))
    for folder in sorted(jobs):
        check_finished(folder, [name for name in ("_temporary", "_SUCCESS") if _has(folder, name)])
    for folder in sorted(tables):
        if kind := _table_kind(folder):
            raise InputError(
                f"{folder}: this is {kind} table, whose files also hold deleted and replaced rows. "
                "Export its current rows to another folder, as Parquet for example, and give that."
            )


def _folders_above(path: str) -> Iterator[str]:
    parts = path.split("/")
    for end in reversed(range(2 if files.is_local(path) else 3, len(parts))):
        yield "/".join(parts[:end])


def _has(folder: str, name: str) -> bool:
    with suppress(NocError):  # a user may have no access to what lies around the input
        return files.exists(files.join(folder, name))
    return False


def _table_kind(folder: str) -> str | None:
    if _has(folder, "_delta_log"):
        return "a Delta Lake"
    if _has(folder, ".hoodie"):
        return "a Hudi"
    if _HIVE_DELTA.search(folder):
        return "a part of a transactional Hive"
    with suppress(NocError):
        if any(".metadata.json" in name for name in files.list_folder(files.join(folder, "metadata"))):
            return "an Iceberg"
    return None
