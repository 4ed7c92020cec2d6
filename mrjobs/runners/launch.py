"""Runs a phase as a job, on any runner."""

from __future__ import annotations

import errno
import logging
import math
import os
import re
import sys
import tempfile
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from noc_core.errors import InputError, NocError
from noc_core.filesystems import files

# These are imported when a job runs: a command that only takes the options should not wait for mrjob.
if TYPE_CHECKING:
    from mrjob.runner import MRJobRunner

    from mrjobs.phase_job import PhaseJob
    from mrjobs.runners.spark import Runner as SparkRunner
    from noc_core.jobs.phases import JobResult, Phase, Record, Scale

# Without a handler, mrjob's remarks on its own set-up would reach standard error.
logging.getLogger("mrjob").addHandler(logging.NullHandler())

CLUSTERS = ("hadoop", "spark")
RUNNERS = ("inline", "local", *CLUSTERS)
HEEDED_BY = {
    "workers": ("inline", "local", "hadoop"),
    "queue": CLUSTERS,
    "container_memory": ("hadoop",),
    "python_bin": CLUSTERS,
    "archive": CLUSTERS,
    "jobconf": CLUSTERS,
}
FEWEST_TASKS = 4  # that grouping small units may leave

# Hadoop's own counters that go into a job's line of metrics.
ATTEMPT_COUNTERS = {
    "Launched map tasks": "map_attempts",
    "Launched reduce tasks": "reduce_attempts",
    "Failed map tasks": "failed_map_attempts",
    "Failed reduce tasks": "failed_reduce_attempts",
}


def job_of(phase: str) -> type[PhaseJob]:
    """Each phase has a script here under its name, since mrjob ships the file that defines a job."""
    script = vars(import_module(f"mrjobs.{phase}"))
    return next(job for job in script.values() if isinstance(job, type) and hasattr(job, "phase"))


@dataclass(frozen=True)
class JobLauncher:
    """Says where and how jobs run, which never changes the model. A `with` block ends what it started."""

    runner: str = "inline"
    workers: int | None = None  # threads in a task; all cores inline, else one
    reducers: int | None = None  # by default, as many as the corpus is worth
    memcached: Sequence[str] = ()  # HOST:PORT
    queue: str | None = None
    container_memory: int = 2048  # MB, for each task
    python_bin: str | None = None  # on the nodes; by default the archive's, else python3
    archive: str | None = None  # from scripts/pack_environment.py, local or on HDFS
    jobconf: Sequence[str] = ()  # NAME=VALUE

    def __post_init__(self) -> None:
        if self.runner not in RUNNERS:
            raise InputError(f"There is no runner {self.runner!r}. Choose one of {', '.join(RUNNERS)}.")
        for setting in self.jobconf:
            if "=" not in setting[1:]:
                raise InputError(f"Cannot use --jobconf {setting}. Write it as NAME=VALUE.")

    def __enter__(self) -> JobLauncher:
        return self

    def __exit__(self, *error: object) -> None:
        vars(self).pop("spark", None)
        self._started.close()

    @cached_property
    def _started(self) -> ExitStack:
        return ExitStack()

    @cached_property
    def spark(self) -> SparkRunner:
        from mrjobs.runners.spark import Runner

        return Runner(self, self._started)

    @property
    def settings(self) -> dict[str, str]:
        return dict(setting.split("=", 1) for setting in self.jobconf)

    def unheeded(self, given: Collection[str]) -> list[str]:
        """Gives a message for each of the options that the user gave, and that this runner has no use for."""
        return [
            f"--{name.replace('_', '-')} has no effect without --runner {' or '.join(runners)}."
            for name, runners in HEEDED_BY.items()
            if name in given and self.runner not in runners
        ]

    @property
    def reducing_threads(self) -> int:
        if self.runner == "spark":
            return max(self.reducers or 1, self.spark.cores)
        return max(self.reducers or 1, available_cores() if self.runner == "local" else self._threads)

    @property
    def _threads(self) -> int:
        return self.workers or (available_cores() if self.runner == "inline" else 1)

    def check_reach(self, inputs: Sequence[str], folder: str) -> None:
        """Refuses, before anything is written, paths that tasks could not read or work in."""
        if self.runner == "hadoop":
            from mrjobs.runners import hadoop  # late, so that other runners do not load an HTTP stack

            hadoop.check_reach(inputs, folder)
        elif self.runner == "spark":
            self.spark.check_reach(inputs, folder)

    def prefers_hdfs(self, paths: Sequence[str] = ()) -> bool:
        """Tells whether a scratch folder belongs on HDFS, for a command that names these paths."""
        if self.runner != "spark":
            return self.runner == "hadoop"
        from noc_core.filesystems.hdfs import hadoop_conf

        return any(map(files.is_hdfs, paths)) or bool(hadoop_conf.default_authority())

    def run(
        self, phase: Phase, folder: str, scratch: str, plan_name: str, units: int, scale: Scale
    ) -> JobResult:
        job = job_of(phase.name)
        if self.runner == "spark":
            # A task costs little there, so units are grouped only where each core still gets several tasks.
            per_task = min(job.units_per_worker, units // (FEWEST_TASKS * self.spark.cores))
            return self.spark.run(phase, folder, scratch, plan_name, _grouped(units, per_task))
        arguments = [f"--folder={folder}", f"--plan={plan_name}"]
        arguments += [f"--memcached={server}" for server in self.memcached]
        if self.runner == "hadoop":
            from mrjobs.runners import hadoop

            arguments += [f"--workers={self._threads}", f"--spill={scratch}"]
            least = math.ceil(units / scale.most_map_tasks) if scale.most_map_tasks else 1
            tasks = _lines(units, max(self._units_per_task(job, units), least))
            reducers = self.reducers or scale.reducers
            return _result(hadoop.make_runner(job, arguments, tasks, reducers, folder, self), scratch)
        try:
            return self._run_on_this_machine(job, arguments, units, scale)
        except OSError as error:
            # Faults of the run's own disk are explained where they occur.
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            remedy = f"Free some space in {tempfile.gettempdir()}, or set TMPDIR" if full else "Mend that"
            raise NocError(
                f"The {phase.name} job failed: {error}. {remedy}; the same command then resumes the run."
            ) from error

    def _run_on_this_machine(
        self, job: type[PhaseJob], arguments: list[str], units: int, scale: Scale
    ) -> JobResult:
        threads = self._threads
        if self.runner == "local":
            runner, processes, per_task = "local", available_cores(), self._units_per_task(job, units)
        elif scale.needs_processes and min(threads, units) > 1:
            runner, processes, threads = "local", threads, 1
            per_task = math.ceil(units / (FEWEST_TASKS * processes))
        else:
            runner, processes, per_task = "inline", 1, units
        return _run_here(
            job, [*arguments, f"--workers={threads}"], _lines(units, per_task), runner, processes
        )

    def _units_per_task(self, job: type[PhaseJob], units: int) -> int:
        return self._threads * max(1, min(job.units_per_worker, units // FEWEST_TASKS))


def _run_here(
    job: type[PhaseJob], arguments: list[str], tasks: list[str], runner: str, processes: int
) -> JobResult:
    # Not under the run, which may be on HDFS.
    with tempfile.TemporaryDirectory(prefix="noc-job-", ignore_cleanup_errors=True) as scratch:
        # mrjob cuts its input by size, and only a one-line file is sure to make one task.
        inputs = [files.join(scratch, f"task-{number:08}") for number in range(len(tasks))]
        for path, task in zip(inputs, tasks, strict=True):
            Path(path).write_text(f"{task}\n")
        own = [f"--runner={runner}", "--no-conf", "--no-bootstrap-mrjob", "--cleanup=NONE"]
        own += [f"--local-tmp-dir={scratch}", f"--spill={scratch}"]
        own += [f"--num-cores={processes}"]
        # Keeps the script's folder off the import path, where a job's name could hide a library.
        own += ["--cmdenv=PYTHONSAFEPATH=1"]
        if runner == "local":  # a notebook may have added to its path the folder that holds noc
            own += [f"--cmdenv=PYTHONPATH={os.pathsep.join(map(os.path.abspath, sys.path))}"]
        described = job([*inputs, *arguments, *own])
        chosen = import_module(f"mrjobs.runners.{runner}").Runner
        return _result(chosen(**described._runner_kwargs()), scratch)


def _grouped(units: int, per_task: int) -> list[list[int]]:
    size = max(per_task, 1)
    return [list(range(units)[at : at + size]) for at in range(0, units, size)]


def _lines(units: int, per_task: int) -> list[str]:
    """Gives each map task's line of input."""
    return [" ".join(map(str, task)) for task in _grouped(units, per_task)]


def explained_failure(traceback: str) -> str | None:
    """Gives the message of the NocError that a task's traceback ends in."""
    found = re.search(r"^noc_core\.errors\.\w+: (.*)", traceback, re.MULTILINE | re.DOTALL)
    return found[1].strip() if found else None


def result_of(records: Iterable[Record], counters: dict[str, int]) -> JobResult:
    """Reads the payloads that are in files, since those go with the job."""
    from noc_core.jobs.phases import JobResult, Record

    rows = sorted((record.key, record.origin, record.payload) for record in records)
    return JobResult([Record(*row) for row in rows], counters)


def _result(runner: MRJobRunner, spill: str) -> JobResult:
    from mrjob.util import to_lines

    from mrjobs.phase_job import COUNTER_GROUP, RecordProtocol

    with runner:
        runner.run()
        protocol = RecordProtocol(spill)
        groups = {name.strip(): group for name, group in runner.counters()[0].items()}
        attempts = groups.get("Job Counters", {})
        counters = {ours: attempts[theirs] for theirs, ours in ATTEMPT_COUNTERS.items() if theirs in attempts}
        records = (protocol.read(line.rstrip(b"\r\n"))[1] for line in to_lines(runner.cat_output()))
        return result_of(records, {**counters, **groups.get(COUNTER_GROUP, {})})


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
