"""Defines a map and reduce phase, apart from the runner that carries it out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from noc_core.errors import NocError
from noc_core.filesystems import files
from noc_core.storage.blocks import Block, pack, size_of, unpack
from noc_core.storage.broadcast import Broadcast
from noc_core.storage.encoding import checksum
from noc_core.threads import ONE_THREAD, Threads

BATCH_BYTES = 8_000_000  # of records, that a reducer may always hold at once


@dataclass(frozen=True)
class Record:
    key: str
    origin: str  # orders the records of one key, so that sums do not depend on the shuffle
    content: bytes | str  # the payload, or the path of a file that holds it

    @property
    def payload(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else files.read(self.content)


def total_of(cls: type[Block], records: Iterable[Record], total: Callable[[list[Block]], Block]) -> Block:
    """Sums the payloads in batches, so that memory follows the sum and not the number of its parts."""
    parts, room = list[Block](), BATCH_BYTES
    for record in records:
        if room < 0:
            parts = [total(parts)]
            room = max(BATCH_BYTES, size_of(parts[0]) // 2)
        parts.append(unpack(cls, record.payload))
        room -= size_of(parts[-1])
    return total(parts)


class Workspace:
    """Stores the run's blocks. Those that every task reads are `shared`, and go through Memcached."""

    def __init__(self, folder: str, servers: Sequence[str], threads: Threads = ONE_THREAD) -> None:
        self.shared, self.threads = Broadcast(folder, servers), threads

    def put(self, label: str, block: Any, shared: bool = False) -> str:
        """Returns a name that holds a digest, so rival attempts at a task cannot overwrite each other."""
        data = pack(block)
        if shared:
            return self.shared.publish(label, data)
        name = f"{label}-{checksum(data)}"
        files.publish(files.join(self.shared.folder, name), data)
        return name

    def get(self, cls: type[Block], name: str, shared: bool = False) -> Block:
        if shared:
            return unpack(cls, self.shared.fetch(name))
        path = files.join(self.shared.folder, name)
        try:
            return unpack(cls, files.read(path), path)
        except FileNotFoundError:
            raise NocError(f"{path} is missing. Restore it, or train into a new folder.") from None


@dataclass(frozen=True)
class Phase:
    """A plan is a block that lists the phase's units of work: groups of files, chunks or shards."""

    name: str
    plan_type: type
    map: Callable[[Workspace, Any, int], Iterable[Record]]  # of one unit
    reduce: Callable[[Workspace, Any, str, list[Record]], Iterable[Record]] | None  # None is map-only


@dataclass(frozen=True)
class JobResult:
    records: list[Record]  # sorted
    counters: dict[str, int]

    def under(self, key: str) -> list[Record]:
        return [record for record in self.records if record.key == key]


@dataclass(frozen=True)
class Scale:
    """Tells how many tasks a job's work is worth, where each one takes seconds to start."""

    reducers: int = 1
    most_map_tasks: int | None = None
    needs_processes: bool = False  # since its maps hold the GIL for longer than a process takes to start


class Launcher(Protocol):
    @property
    def runner(self) -> str: ...

    @property
    def reducers(self) -> int | None: ...

    @property
    def reducing_threads(self) -> int:
        """Tells how many keys can be reduced at once."""

    @property
    def memcached(self) -> Sequence[str]: ...

    def run(
        self, phase: Phase, folder: str, scratch: str, plan_name: str, units: int, scale: Scale
    ) -> JobResult:
        """Runs a job on the blocks under `folder`. `scratch` is a new folder that the caller removes."""


def pass_on(workspace: Workspace, plan: Any, key: str, records: list[Record]) -> list[Record]:
    """Reduces nothing, for records that are meant for the driver as they are."""
    return records
