"""What a map and reduce phase is, apart from the runner that carries it out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from noc_core.errors import NocError
from noc_core.storage import files
from noc_core.storage.blocks import Block, checksum, pack, unpack
from noc_core.storage.broadcast import Broadcast


class Record(NamedTuple):
    key: str
    origin: str  # orders the records of one key, so that sums do not depend on the shuffle
    payload: bytes


class Store:
    """The run's blocks. Those that every task reads are `shared`, and go through Memcached."""

    def __init__(self, folder: str, servers: Sequence[str]) -> None:
        self.shared = Broadcast(folder, servers)
        self._last_shared: tuple[str, Any] = ("", None)  # a task's shards ask for the same block in turn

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
            last = self._last_shared
            if last[0] != name:
                last = self._last_shared = name, unpack(cls, self.shared.fetch(name))
            return last[1]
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
    map: Callable[[Store, Any, int], Iterable[Record]]  # of one unit
    reduce: Callable[[Store, Any, str, list[Record]], Iterable[Record]]

    def map_units(self, store: Store, plan: Any, units: Sequence[int], workers: int) -> Iterator[Record]:
        if min(workers, len(units)) == 1:
            for unit in units:
                yield from self.map(store, plan, unit)
            return
        pool = ThreadPoolExecutor(workers)
        try:
            for records in pool.map(lambda unit: list(self.map(store, plan, unit)), units):
                yield from records
        finally:
            pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class JobResult:
    records: list[Record]  # sorted
    counters: dict[str, int]

    def under(self, key: str) -> list[Record]:
        return [record for record in self.records if record.key == key]


class Launcher(Protocol):
    @property
    def reducers(self) -> int: ...

    @property
    def memcached(self) -> Sequence[str]: ...

    def run(self, phase: Phase, folder: str, scratch: str, plan_name: str, units: int) -> JobResult:
        """Runs a job on the blocks under `folder`. `scratch` is a new folder that the caller removes."""


def pass_on(store: Store, plan: Any, key: str, records: list[Record]) -> list[Record]:
    """The reduce step of records that are meant for the driver as they are."""
    return records
