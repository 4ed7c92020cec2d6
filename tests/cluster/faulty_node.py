"""Stands in for the nodes' interpreter, and makes chosen task attempts misbehave.

Usage: python faulty_node.py EVENTS_FOLDER MEMCACHED_PID hadoop_task.py JOB_SCRIPT ARGUMENTS...
"""

import dataclasses
import os
import runpy
import signal
import sys
import time
from pathlib import Path

from pymemcache.client.base import Client

from noc_core.jobs.sweep_phases import SWEEP, map_sweep

TASK_TIMEOUT_SECONDS = 12


def wait_for(event):
    deadline = time.monotonic() + 180
    while not event.exists():
        assert time.monotonic() < deadline, f"no {event}"
        time.sleep(0.1)


def main():
    events, memcached_pid = Path(sys.argv[1]), int(sys.argv[2])
    del sys.argv[:3]
    job = sys.argv[1].removesuffix(".py")
    kind, task, attempt = os.environ["mapreduce_task_attempt_id"].split("_")[-3:]  # noqa: SIM112
    me = f"{job} {kind}{int(task)} attempt {attempt}"

    def stray(store, plan, unit):
        # Other assignments than the retry's, so that using any part of them would change the model.
        return map_sweep(store, dataclasses.replace(plan, seed=plan.seed + 1), unit)

    def straggle(*arguments):
        records = list(map_sweep(*arguments))
        time.sleep(TASK_TIMEOUT_SECONDS * 1.5)
        wait_for(events / "duplicate ran")
        (events / "straggler outlived the time-out").touch()
        return records

    def duplicate(*arguments):
        records = list(map_sweep(*arguments))
        (events / "duplicate ran").touch()
        wait_for(events / "straggler outlived the time-out")
        return records

    if job == "shards":
        Client(sys.argv[sys.argv.index("--memcached") + 1]).flush_all(noreply=False)
    elif me == "sweep r1 attempt 1":
        os.kill(memcached_pid, signal.SIGKILL)
    elif me == "sweep r1 attempt 0":
        time.sleep(300)  # in silence, which shows that the time-out is in force
    faults = {"sweep m0 attempt 0": stray, "sweep m1 attempt 0": straggle, "sweep m1 attempt 1": duplicate}
    vars(SWEEP)["map"] = faults.get(me, map_sweep)
    runpy.run_path(sys.argv[0], run_name="__main__")
    if me in ("sweep m0 attempt 0", "sweep r0 attempt 0"):
        (events / f"{me} wrote its output").touch()
        sys.exit(1)


if __name__ == "__main__":
    main()
