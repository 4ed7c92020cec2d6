"""Holds what a task does on every runner: it loads the plan, and calls the phase's functions."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.jobs.phases import BATCH_BYTES, Phase, Record, Workspace, pass_on
from noc_core.threads import Threads, in_threads

SPILL_BYTES, HDFS_SPILL_BYTES = 50_000, 1_000_000  # what takes about as long to shuffle as to make a file


class Task:
    def __init__(
        self, phase: Phase, folder: str, servers: Sequence[str], plan_name: str, workers: int = 1
    ) -> None:
        self._phase, self._plan_name, self._threads = phase, plan_name, Threads(workers)
        self._workspace = Workspace(folder, servers, self._threads)

    @cached_property
    def _plan(self) -> Any:
        return self._workspace.get(self._phase.plan_type, self._plan_name, shared=True)

    def map(self, units: Sequence[int]) -> Iterator[Record]:
        work = partial(self._phase.map, self._workspace, self._plan)
        return _or_refusal(in_threads(work, units, min(self._threads.count, len(units))), f"{min(units):08}")

    def reduce(self, key: str, records: list[Record]) -> Iterator[Record]:
        return _or_refusal(self._reduce(key, sorted(records, key=lambda record: record.origin)))

    def _reduce(self, key: str, records: list[Record]) -> Iterator[Record]:
        reduce = pass_on if key == "refusal" or not self._phase.reduce else self._phase.reduce
        with self._threads.claim():
            results = list(reduce(self._workspace, self._plan, key, records))
        yield from results

    def take_counters(self) -> dict[str, int]:
        counters = dict(self._workspace.shared.counters)
        self._workspace.shared.counters.clear()
        return counters


def spilled(payload: bytes, folder: str) -> bytes | str:
    """Gives a small payload back. A large one goes into a file of the folder, and this gives its name.

    That spares copying it through the shuffle, and a reducer reads it only when its turn comes.
    """
    is_local = files.is_local(folder)
    if len(payload) <= (SPILL_BYTES if is_local else HDFS_SPILL_BYTES):
        return payload
    name = f"record-{uuid.uuid4().hex}"  # like a block's, so that it is cleared after a failed job
    if is_local:  # it need not outlast a power cut
        Path(folder, name).write_bytes(payload)
    else:
        files.publish(files.join(folder, name), payload)
    return name


def set_aside(records: Iterable[Record], folder: Path) -> list[Record]:
    """A key has a record from every shard, so those beyond one batch wait on the local disk."""
    kept, room = [], BATCH_BYTES
    for record in records:
        if isinstance(record.content, bytes) and (room := room - len(record.content)) < 0:
            (path := folder / uuid.uuid4().hex).write_bytes(record.content)
            record = replace(record, content=str(path))
        kept.append(record)
    return kept


def _or_refusal(records: Iterable[Record], origin: str = "") -> Iterator[Record]:
    """The driver reports the refusal with the first origin, which is the earliest fault in the input."""
    try:
        yield from records
    except InputError as error:
        # Another attempt would meet the same input, so the cause goes to the driver as a result.
        yield Record("refusal", origin, str(error).encode(errors="backslashreplace"))
