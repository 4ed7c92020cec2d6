"""Adapts a phase to mrjob: it decodes the records, calls the phase, and encodes the results."""

import base64
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, ClassVar

from mrjob.job import MRJob
from mrjob.step import MRStep

from mrjobs.routing import routed, unrouted
from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.jobs.phases import BATCH_BYTES, Phase, Record, Workspace, in_threads, pass_on

COUNTER_GROUP = "noc"
SPILL_BYTES, HDFS_SPILL_BYTES = 50_000, 1_000_000  # what takes about as long to shuffle as to make a file

Pair = tuple[str, Record]


class RecordProtocol:
    """A line is `key TAB origin TAB base64`. Streaming ends a line at a lone CR, so raw bytes would break.

    A large payload stays in a file under `spill`, and the line has `@name` in its place. That spares encoding
    it and copying it through the sort, and a reducer reads it only when its turn comes.
    """

    def __init__(self, spill: str) -> None:
        self._spill, self._is_local = spill, files.is_local(spill)

    def read(self, line: bytes) -> Pair:
        routed_key, origin, text = line.split(b"\t")
        key, is_named = unrouted(routed_key).decode(), text.startswith(b"@")
        content = files.join(self._spill, text[1:].decode()) if is_named else base64.b64decode(text)
        return key, Record(key, origin.decode(), content)

    def write(self, key: str, record: Record) -> bytes:
        payload = record.payload
        if len(payload) <= (SPILL_BYTES if self._is_local else HDFS_SPILL_BYTES):
            text = base64.b64encode(payload)
        else:
            name = f"record-{uuid.uuid4().hex}"  # like a block's, so that it is cleared after a failed job
            text, path = f"@{name}".encode(), files.join(self._spill, name)
            if self._is_local:  # it need not outlast a power cut
                Path(path).write_bytes(payload)
            else:
                files.publish(path, payload)
        return b"\t".join([routed(key), record.origin.encode(), text])


class PhaseJob(MRJob):
    """An input line lists the units of one map task."""

    phase: ClassVar[Phase]
    units_per_worker: ClassVar[int] = 1  # at most; more where a unit takes less time than starting a task

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--folder", required=True, help="where the run's blocks are")
        self.add_passthru_arg("--plan", required=True, help="the name of this job's plan")
        self.add_passthru_arg("--memcached", action="append", default=[], help="HOST:PORT")
        self.add_passthru_arg("--workers", type=int, default=1, help="threads in a task")
        self.add_passthru_arg("--spill", required=True, help="a folder that all tasks share")

    def internal_protocol(self) -> RecordProtocol:
        return RecordProtocol(self.options.spill)

    def output_protocol(self) -> RecordProtocol:
        return self.internal_protocol()

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.map_units, reducer=self.reduce_key if self.phase.reduce else None)]

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.options.folder, self.options.memcached)

    @cached_property
    def plan(self) -> Any:
        return self.workspace.get(self.phase.plan_type, self.options.plan, shared=True)

    def map_units(self, _: None, line: str) -> Iterator[Pair]:
        units = [int(unit) for unit in line.split()]
        work = partial(self.phase.map, self.workspace, self.plan)
        return self._carry_out(_or_refusal(in_threads(work, units, min(self.options.workers, len(units)))))

    def reduce_pairs(self, pairs: Iterable[Pair], step_num: int = 0) -> Iterator[Pair]:
        """Reduces the keys in threads, where mrjob would take them in turn."""
        with tempfile.TemporaryDirectory(prefix="noc-records-") as folder:
            groups = ((key, set_aside(own, Path(folder))) for key, own in groupby(pairs, itemgetter(0)))
            reduced = in_threads(lambda own: _or_refusal(self.reduce_key(*own)), groups, self.options.workers)
            yield from self._carry_out(reduced)

    def reduce_key(self, key: str, records: list[Record]) -> Iterator[Record]:
        records.sort(key=lambda record: record.origin)
        reduce = pass_on if key == "refusal" or not self.phase.reduce else self.phase.reduce
        yield from reduce(self.workspace, self.plan, key, records)

    def _carry_out(self, records: Iterator[Record]) -> Iterator[Pair]:
        for record in records:
            yield record.key, record
        for name, value in self.workspace.shared.counters.items():
            self.increment_counter(COUNTER_GROUP, name, value)
        self.workspace.shared.counters.clear()


def set_aside(pairs: Iterable[Pair], folder: Path) -> list[Record]:
    """A key has a record from every shard, so those beyond one batch wait on the local disk."""
    records, room = [], BATCH_BYTES
    for _, record in pairs:
        if isinstance(record.content, bytes) and (room := room - len(record.content)) < 0:
            (path := folder / uuid.uuid4().hex).write_bytes(record.content)
            record = replace(record, content=str(path))
        records.append(record)
    return records


def _or_refusal(records: Iterable[Record]) -> Iterator[Record]:
    try:
        yield from records
    except InputError as error:
        # Another attempt would meet the same input, so the cause goes to the driver as a result.
        yield Record("refusal", "", str(error).encode(errors="backslashreplace"))
