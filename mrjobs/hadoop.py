"""Runs a job on Hadoop with one JVM on the driver, and leaves nothing running behind."""

import hashlib
import logging
import os
import pty
import re
import shlex
import shutil
import signal
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from mrjob.fs.composite import CompositeFilesystem
from mrjob.fs.local import LocalFilesystem
from mrjob.hadoop import HadoopJobRunner
from mrjob.job import MRJob
from mrjob.logs.step import _eio_to_eof, _interpret_hadoop_jar_command_stderr

from mrjobs import hadoop_task, yarn
from mrjobs.hadoop_files import WebFilesystem
from noc_core.errors import InputError, NocError
from noc_core.storage import files, webhdfs

log = logging.getLogger(__name__)

ENVIRONMENT = "environment"  # the archive's folder in a task's working directory

# What Hadoop's words for a failed attempt mean when the task could leave no reason of its own.
HINTS = {
    f"failed with code {hadoop_task.PACKAGE_MISSING}": (
        "{python} on the nodes cannot import noc or its dependencies. "
        "Install it there, or ship an archive from scripts/pack_environment.py."
    ),
    f"failed with code {hadoop_task.REASON_NOT_SAVED}": (
        "a task could not write to HDFS. Check that it has room, and that the nodes can reach WebHDFS."
    ),
    "failed with code 137": "a task was killed, probably for lack of memory. Raise the container memory.",
    "Cannot run program": "the nodes could not start {python}. Name an interpreter that they have.",
}


@dataclass(frozen=True)
class HadoopOptions:
    queue: str | None = None
    memory_mb: int = 2048  # of each task's container
    reducers: int = 1
    python_bin: str | None = None  # on the nodes; by default the archive's, else python3
    environment: str | None = None  # an archive from scripts/pack_environment.py, local or on HDFS


def make_runner(
    job: type[MRJob], arguments: Sequence[str], run_folder: str, options: HadoopOptions
) -> "Runner":
    """A runner to use in a `with` block, while holding the run's lock."""
    if not files.is_hdfs(run_folder):
        raise InputError(f"Tasks on Hadoop cannot reach {run_folder}. Put the run on hdfs://.")
    run_folder = files.absolute(run_folder)
    stop_abandoned(run_folder)
    tag = f"noc-job-{uuid.uuid4().hex}"
    scratch = files.join(_scratch_root(run_folder), tag)
    given = job([*arguments, "--runner=hadoop", "--no-conf"])._runner_kwargs()
    python = options.python_bin or (f"{ENVIRONMENT}/bin/python" if options.environment else "python3")
    archives = [f"{_on_hdfs(options.environment, run_folder)}#{ENVIRONMENT}"] if options.environment else []
    tags = {"mapreduce.job.tags": f"{_run_tag(run_folder)},{tag}"}
    name = {"mapreduce.job.name": f"noc {job.__name__}"}
    variables = {**webhdfs.task_environment(run_folder), "NOC_FAILURES": files.join(scratch, "failures")}
    own = {
        "bootstrap_mrjob": False,
        "check_input_paths": False,
        "read_logs": False,
        "hadoop_tmp_dir": scratch,
        "python_bin": [*shlex.split(python), "hadoop_task.py"],
        "upload_files": [*(given.get("upload_files") or ()), hadoop_task.__file__],
        "upload_archives": archives,
        "cmdenv": {**variables, **(given.get("cmdenv") or {})},
        "jobconf": {**_settings(options), **name, **(given.get("jobconf") or {}), **tags},
    }
    return Runner(tag, scratch, **{**given, **own})


def stop_abandoned(run_folder: str) -> None:
    """Kill the application that a killed driver left. Its scratch folder shows that there may be one."""
    run_folder = files.absolute(run_folder)
    if files.list_folder(_scratch_root(run_folder)):
        yarn.kill_tagged(_run_tag(run_folder))
        files.remove(_scratch_root(run_folder))


def _scratch_root(run_folder: str) -> str:
    return files.join(run_folder, ".hadoop", "jobs")


def _run_tag(run_folder: str) -> str:
    # Not the NameNode's name, which can be spelt in several ways.
    identity = f"{webhdfs.status(run_folder)['fileId']} {run_folder.split('/', 3)[3]}"
    return f"noc-run-{hashlib.sha256(identity.encode()).hexdigest()[:24]}"


@cache
def _on_hdfs(archive: str, run_folder: str) -> str:
    """Upload a local archive once for the run, so that each node also unpacks it once."""
    if not files.exists(archive):
        raise InputError(f"There is no archive {archive}. Make one with scripts/pack_environment.py.")
    if files.is_hdfs(archive):
        return files.absolute(archive)
    data = files.read(archive)
    name = f"{hashlib.sha256(data).hexdigest()[:24]}.tar.gz"
    path = files.join(run_folder, ".hadoop", name)
    if not files.exists(path):
        files.publish(path, data)
    return path


def _settings(options: HadoopOptions) -> dict[str, object]:
    heap = max(options.memory_mb // 4, 200)  # the JVM only moves records; the rest is for Python
    settings: dict[str, object] = {
        "mapreduce.job.reduces": options.reducers,
        "mapreduce.job.maps": 1,  # the default of 2 would cut a lone input file in half
        "mapreduce.task.io.sort.mb": min(heap // 16, 100),
        # Map tasks end together, so an early reducer would only keep a container from them.
        "mapreduce.job.reduce.slowstart.completedmaps": 1,
        "mapreduce.client.progressmonitor.pollinterval": 200,
        # The client would otherwise wait a quarter of an hour for a ResourceManager that is down.
        "yarn.resourcemanager.connect.max-wait.ms": 60_000,
    }
    for kind in ("map", "reduce"):
        settings[f"mapreduce.{kind}.memory.mb"] = options.memory_mb
        settings[f"mapreduce.{kind}.java.opts"] = f"-Xmx{heap}m"
    if options.queue:
        settings["mapreduce.job.queuename"] = options.queue
    return settings


class Runner(HadoopJobRunner):
    """A failed job raises NocError with its cause."""

    def __init__(self, tag: str, scratch: str, **options: Any) -> None:
        super().__init__(**options)
        self._tag = tag
        self._scratch = scratch
        self._application: str | None = None
        self._may_be_running = False
        self._fs = CompositeFilesystem()
        self._fs.add_fs("hadoop", WebFilesystem(self._opts["hadoop_bin"] or None))
        self._fs.add_fs("local", LocalFilesystem())

    def _find_binaries_and_jars(self) -> None:
        if not (shutil.which(self.get_hadoop_bin()[0]) and self.get_hadoop_streaming_jar()):
            raise InputError("Cannot find the hadoop command and its streaming jar. Set HADOOP_HOME.")

    def _run_hadoop(
        self, hadoop_args: list[str], env: dict[str, str], record_callback: Callable[[dict], None]
    ) -> tuple[int, dict]:
        complaints: deque[str] = deque(maxlen=3)

        def watch(record: dict) -> None:
            message = record["message"]
            log.debug("hadoop: %s", message)
            if submitted := re.match(r"Submitted application (\S+)", message):
                self._application = submitted[1]
            elif re.match(r"Job \S+ (completed successfully|failed with state)", message):
                self._may_be_running = False
            if record["level"] != "INFO" or "failed with state" in message:
                complaints.append(message[:1000].partition("\n\tat ")[0])

        self._may_be_running = True
        # On a terminal of its own the client is hung up on when we die, so it cannot submit after us.
        pid, terminal = pty.fork()
        if pid == 0:
            try:
                signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup would have it ignored
                os.execvpe(hadoop_args[0], hadoop_args, env)
            finally:
                os._exit(127)
        try:
            with open(terminal, "rb") as output:
                lines = (line.decode(errors="replace") for line in _eio_to_eof(output))
                step = _interpret_hadoop_jar_command_stderr(lines, record_callback=watch)
                status = os.waitpid(pid, 0)[1]
        except BaseException:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
            raise
        if status:
            raise self._failure(step.get("errors", []), "\n".join(complaints))
        self._may_be_running = False
        return 0, step

    def _failure(self, attempts: list[dict], complaints: str) -> NocError:
        name = self._application or "the job"
        logs = f"\nSee `yarn logs -applicationId {name}`." if self._application else ""
        last = attempts[-1] if attempts and "state KILLED" not in complaints else {}
        # Hadoop names the task that ended the job; others may have failed once and recovered.
        task = re.search(r"Task failed task(_\w+)", complaints)
        folder = files.join(self._scratch, "failures")
        reports = [name for name in files.list_folder(folder) if task and task[1] in name]
        if reports:
            reason = files.read(files.join(folder, reports[-1])).decode()
            return NocError(f"A task of {name} failed: {reason.strip()}{logs}")
        cause = last.get("hadoop_error", {}).get("message") or complaints
        hints = (hint for sign, hint in HINTS.items() if sign in cause)
        reason = next(hints, "").format(python=self._opts["python_bin"][0]) or cause.partition("\n\tat ")[0]
        return NocError(f"Hadoop could not run {name}: {reason.strip()}{logs}")

    def cleanup(self, mode: object = None) -> None:
        try:
            if self._may_be_running and self._application:
                yarn.kill(self._application)
            elif self._may_be_running:
                yarn.kill_tagged(self._tag)
            self._may_be_running = False
            files.remove(self._scratch)
        except NocError as error:
            # The scratch folder stays, so the next job on this run tries again.
            log.warning("%s", error)
        finally:
            super().cleanup(["LOCAL_TMP"])
