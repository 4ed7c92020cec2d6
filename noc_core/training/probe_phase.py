"""Asks a task where it runs and what it can reach, for `noc doctor`."""

import socket
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from noc_core.storage import memcached
from noc_core.training.phases import Phase, Record, Store, pass_on


@dataclass(frozen=True)
class ProbePlan:
    servers: list[str]


def map_probe(store: Store, plan: ProbePlan, unit: int) -> Iterator[Record]:
    import noc_core.training.sweep_phases
    import noc_core.training.vocabulary_phase  # noqa: F401 (between them, all that a task imports)

    host = socket.gethostname()
    store.put("probe", plan)
    yield Record("node", f"{sys.executable} on {host}", b"")
    for server in plan.servers:
        if not memcached.keeps_values(server):
            yield Record("no-cache", f"{server} from {host}", b"")


PROBE = Phase("probe", ProbePlan, map_probe, pass_on)
