"""Runs a phase as an mrjob job, on any runner."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from mrjob.runner import MRJobRunner
from mrjob.step import StepFailedException
from mrjob.util import to_lines

from mrjobs.phase_job import COUNTER_GROUP, PhaseJob, RecordProtocol
from noc_core.errors import NocError
from noc_core.storage import files
from noc_core.training.phases import JobResult, Phase


def job_of(phase: Phase) -> type[PhaseJob]:
    """Each phase has a script here under its name, since mrjob ships the file that defines a job."""
    script = vars(import_module(f"mrjobs.{phase.name}"))
    return next(job for job in script.values() if getattr(job, "phase", None) is phase)


@dataclass(frozen=True)
class JobLauncher:
    """None of these choices changes the model."""

    runner: str = "inline"
    workers: int | None = None  # threads in a map task; all cores inline, else one
    reducers: int = 1
    memcached: Sequence[str] = ()

    def run(self, phase: Phase, folder: str, scratch: str, plan_name: str, units: int) -> JobResult:
        workers = self.workers or (available_cores() if self.runner == "inline" else 1)
        per_task = units if self.runner == "inline" else workers
        # A one-line file for each map task is the one form that every runner splits alike.
        tasks = files.join(scratch, "tasks")
        for first in range(0, units, per_task):
            line = " ".join(map(str, range(first, min(first + per_task, units))))
            files.publish(files.join(tasks, f"{first:08}"), f"{line}\n".encode())
        arguments = [tasks, f"--folder={folder}", f"--plan={plan_name}", f"--workers={workers}"]
        arguments += [f"--memcached={server}" for server in self.memcached]
        cause = _CauseOfFailure()
        logging.getLogger("mrjob").addHandler(cause)
        try:
            with self._make_runner(job_of(phase), arguments, scratch) as runner:
                runner.run()
                lines = to_lines(runner.cat_output())
                records = sorted(RecordProtocol().read(line.rstrip(b"\r\n"))[1] for line in lines)
                return JobResult(records, dict(runner.counters()[0].get(COUNTER_GROUP, {})))
        except (StepFailedException, OSError) as error:
            raise NocError(
                f"The {phase.name} job failed: {cause.text or error}\n"
                "Mend that; the same command then resumes the run."
            ) from error
        finally:
            logging.getLogger("mrjob").removeHandler(cause)

    def _make_runner(self, job: type[PhaseJob], arguments: list[str], scratch: str) -> MRJobRunner:
        own = [f"--runner={self.runner}", "--no-conf", "--no-bootstrap-mrjob", f"--local-tmp-dir={scratch}"]
        return job([*arguments, *own, f"--num-cores={available_cores()}"]).make_runner()


class _CauseOfFailure(logging.Handler):
    """mrjob logs why a task failed, and leaves that out of its exception."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.text = ""

    def emit(self, record: logging.LogRecord) -> None:
        if "Probable cause" in record.getMessage():
            self.text = record.getMessage().strip()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
