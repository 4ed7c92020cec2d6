"""Adapts a phase to mrjob: it decodes the records, calls the phase, and encodes the results."""

import base64
import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import ClassVar

from mrjob.job import MRJob
from mrjob.step import MRStep

from mrjobs.routing import routed, unrouted
from mrjobs.runners.task import Task, set_aside, spilled
from noc_core.filesystems import files
from noc_core.jobs.phases import Phase, Record
from noc_core.threads import in_threads

COUNTER_GROUP = "noc"
PARSER_ATTRIBUTES = "arg_parser", "_passthru_arg_dests", "_file_arg_dests"  # of an MRJob

Pair = tuple[str, Record]


class RecordProtocol:
    """A line is `key TAB origin TAB base64`. Streaming ends a line at a lone CR, so raw bytes would break.

    A large payload stays in a file under `spill`, and the line has `@name` in its place.
    """

    def __init__(self, spill: str) -> None:
        self._spill = spill

    def read(self, line: bytes) -> Pair:
        routed_key, origin, text = line.split(b"\t")
        key, is_named = unrouted(routed_key).decode(), text.startswith(b"@")
        content = files.join(self._spill, text[1:].decode()) if is_named else base64.b64decode(text)
        return key, Record(key, origin.decode(), content)

    def write(self, key: str, record: Record) -> bytes:
        content = spilled(record.payload, self._spill)
        text = base64.b64encode(content) if isinstance(content, bytes) else f"@{content}".encode()
        return b"\t".join([routed(key), record.origin.encode(), text])


class PhaseJob(MRJob):
    """An input line lists the units of one map task."""

    phase: ClassVar[Phase]
    units_per_worker: ClassVar[int] = 1  # at most; more where a unit takes less time than starting a task

    _parsing: ClassVar[dict[str, object]] = {}

    def configure_args(self) -> None:
        """Every inline task is a new job, and building mrjob's parser takes longer than a small task."""
        if not self._parsing:
            self._add_arguments()
            self._parsing.update({name: getattr(self, name) for name in PARSER_ATTRIBUTES})
        for name, value in self._parsing.items():
            setattr(self, name, value)

    def _add_arguments(self) -> None:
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
        # The step only tells mrjob that there is a reducer. It calls `reduce_pairs` by that name.
        return [MRStep(mapper=self.map_units, reducer=self.reduce_pairs if self.phase.reduce else None)]

    @cached_property
    def task(self) -> Task:
        options = self.options
        return Task(self.phase, options.folder, options.memcached, options.plan, options.workers)

    def map_units(self, _: None, line: str) -> Iterator[Pair]:
        return self._carry_out(self.task.map([int(unit) for unit in line.split()]))

    def reduce_pairs(self, pairs: Iterable[Pair], step_num: int = 0) -> Iterator[Pair]:
        """Reduces the keys in threads, where mrjob would take them in turn."""
        with tempfile.TemporaryDirectory(prefix="noc-records-") as folder:
            by_key = groupby((record for _, record in pairs), attrgetter("key"))
            groups = ((key, set_aside(own, Path(folder))) for key, own in by_key)
            task = self.task
            yield from self._carry_out(
                in_threads(lambda own: task.reduce(*own), groups, self.options.workers)
            )

    def _carry_out(self, records: Iterator[Record]) -> Iterator[Pair]:
        for record in records:
            yield record.key, record
        for name, value in self.task.take_counters().items():
            self.increment_counter(COUNTER_GROUP, name, value)
