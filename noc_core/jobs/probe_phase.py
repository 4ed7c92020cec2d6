"""Asks a task where it runs and what it can reach, for `noc doctor`."""

import socket
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from noc_core.errors import NocError
from noc_core.filesystems import files
from noc_core.jobs.phases import Phase, Record, Workspace
from noc_core.storage import memcached


@dataclass(frozen=True)
class ProbePlan:
    servers: list[str]
    inputs: list[str]


def map_probe(workspace: Workspace, plan: ProbePlan, unit: int) -> Iterator[Record]:
    import noc_core.jobs.sweep_phases
    import noc_core.jobs.vocabulary_phase  # noqa: F401 (between them, all that a task imports)

    host = socket.gethostname()
    yield Record("node", f"{sys.executable} on {host}", workspace.put("probe", plan).encode())
    for path in plan.inputs:
        try:
            with files.open_binary(path) as stream:
                stream.read(1)
        except (NocError, FileNotFoundError) as error:
            yield Record("no-input", host, str(error).encode(errors="backslashreplace"))
    for server in plan.servers:
        if not memcached.keeps_values(server):
            yield Record("no-cache", f"{server} from {host}", b"")


PROBE = Phase("probe", ProbePlan, map_probe, None)
