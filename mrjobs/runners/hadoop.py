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
from functools import cache
from typing import Any

from mrjob.fs.composite import CompositeFilesystem
from mrjob.fs.local import LocalFilesystem
from mrjob.hadoop import HadoopJobRunner
from mrjob.job import MRJob
from mrjob.logs.step import _eio_to_eof, _interpret_hadoop_jar_command_stderr

from mrjobs.runners import hadoop_failures, hadoop_task, nodes, yarn
from mrjobs.runners.hadoop_files import WebFilesystem
from mrjobs.runners.hadoop_settings import client_environment, job_settings, job_tags
from mrjobs.runners.launch import JobLauncher
from noc_core.errors import InputError, NocError
from noc_core.filesystems import files
from noc_core.filesystems.hdfs import hadoop_conf, webhdfs
from noc_core.filesystems.hdfs.hdfs_client import home, split
from noc_core.storage import layout

log = logging.getLogger("noc_core.hadoop")  # shown with the driver's own messages

ENVIRONMENT = "environment"  # the archive's folder in a task's working directory
CA_BUNDLE = "ca-bundle.pem"  # there too

# The driver reads the output. The codec counts only where the site makes compression final.
READABLE_OUTPUT = {
    "mapreduce.output.fileoutputformat.compress": "false",
    "mapreduce.output.fileoutputformat.compress.codec": "org.apache.hadoop.io.compress.GzipCodec",
}


def check_reach(inputs: Sequence[str], folder: str) -> None:
    files.check_writable(folder)
    paths = [path for path in (*inputs, folder) if not files.is_s3(path)]
    for path in paths:
        if not files.is_hdfs(path):
            raise InputError(
                f"Tasks on Hadoop cannot reach {path}. Give hdfs:// paths for the input and the output; "
                "`hadoop fs -put` copies files there."
            )
    nodes.check_one_hdfs(paths)
    if odd := re.search(r"[^\w./=+@-]", split(folder)[1], re.ASCII):
        raise InputError(
            f"Hadoop Streaming would misread the {odd[0]!r} in {folder}. "
            "Choose a path of ASCII letters, digits and . _ - = + @."
        )


def make_runner(
    job: type[MRJob],
    arguments: Sequence[str],
    tasks: Sequence[str],
    reducers: int,
    folder: str,
    options: JobLauncher,
) -> "Runner":
    """Makes a runner for a `with` block, with a map task for each line. No other driver may use `folder`."""
    check_reach((), folder)
    folder = files.absolute(folder)
    stop_abandoned(folder)
    tag = f"noc-job-{uuid.uuid4().hex}"
    scratch = files.join(_scratch_root(folder), tag)
    task_list = files.join(scratch, "tasks")
    described = job([task_list, *arguments, "--runner=hadoop", "--no-conf"])
    python = options.python_bin or (f"{ENVIRONMENT}/bin/python" if options.archive else "python3")
    given = {**hadoop_conf.settings(), **options.settings}
    jobconf = {
        "mapreduce.job.name": f"noc {job.__name__}",
        **job_settings(given, options.container_memory),
        **({"mapreduce.job.queuename": options.queue} if options.queue else {}),
        **options.settings,
        **READABLE_OUTPUT,
        "mapreduce.job.reduces": reducers if described.steps()[0]["reducer"] else 0,
        "mapreduce.job.tags": job_tags(given, [_run_tag(folder), tag]),
    }
    uploads, variables = [hadoop_task.__file__], nodes.variables(folder, options.workers or 1)
    if bundle := nodes.certificates(folder):
        uploads.append(f"{bundle}#{CA_BUNDLE}")
        variables["REQUESTS_CA_BUNDLE"] = CA_BUNDLE
    own = {
        "bootstrap_mrjob": False,
        "check_input_paths": False,
        "read_logs": False,
        "hadoop_tmp_dir": scratch,
        "hadoop_input_format": "org.apache.hadoop.mapred.lib.NLineInputFormat",
        "python_bin": [*shlex.split(python), "hadoop_task.py"],
        "upload_files": uploads,
        "upload_archives": [f"{_on_hdfs(options.archive, folder)}#{ENVIRONMENT}"] if options.archive else [],
        "cmdenv": {**variables, "NOC_FAILURES": files.join(scratch, "failures")},
        "jobconf": jobconf,
    }
    runner = Runner(tag, scratch, **{**described._runner_kwargs(), **own})
    files.publish(task_list, "".join(f"{task}\n" for task in tasks).encode())
    return runner


def stop_abandoned(folder: str) -> None:
    """Kills the application that a killed driver left. Its scratch folder shows that there may be one."""
    if files.list_folder(_scratch_root(folder)):
        yarn.kill_tagged(_run_tag(folder))
        layout.remove_own(_scratch_root(folder), layout.BLOCK)


def _scratch_root(folder: str) -> str:
    return files.join(folder, "hadoop")


def _run_tag(folder: str) -> str:
    # Not the NameNode's name, which can be spelt in several ways.
    identity = f"{webhdfs.status(folder)['fileId']} {split(folder)[1]}"
    return f"noc-run-{hashlib.sha256(identity.encode()).hexdigest()[:24]}"


def _on_hdfs(archive: str, folder: str) -> str:
    """A local archive goes to the user's home on HDFS once, so that each node also unpacks it once."""
    nodes.check_archive(archive)
    if files.is_hdfs(archive):
        return files.absolute(archive)
    path = f"{home(folder)}/.noc/{_digest_of(archive, os.path.getmtime(archive))}.tar.gz"
    if not files.exists(path):
        with files.open_binary(archive) as stream:
            files.publish(path, stream)
    return path


@cache
def _digest_of(archive: str, _modified: float) -> str:
    return hashlib.sha256(files.read(archive)).hexdigest()[:24]


class Runner(HadoopJobRunner):
    """A failed job raises NocError with its cause."""

    def __init__(self, tag: str, scratch: str, **options: Any) -> None:
        super().__init__(**options)
        self._tag = tag
        self._scratch = scratch
        self._application: str | None = None
        self._page: str | None = None
        self._may_be_running = False
        self._fs = CompositeFilesystem()
        self._fs.add_fs("hadoop", WebFilesystem(self._opts["hadoop_bin"] or None))
        self._fs.add_fs("local", LocalFilesystem())

    def _find_binaries_and_jars(self) -> None:
        if not shutil.which(self.get_hadoop_bin()[0]):
            raise InputError("Cannot find the hadoop command. Set HADOOP_HOME, or put it on PATH.")
        if not self.get_hadoop_streaming_jar():
            raise InputError(
                "Cannot find hadoop-streaming*.jar. Set HADOOP_MAPRED_HOME to a folder that holds it, "
                "such as /usr/lib/hadoop-mapreduce."
            )

    def _run_hadoop(
        self, hadoop_args: list[str], env: dict[str, str], record_callback: Callable[[dict], None]
    ) -> tuple[int, dict]:
        complaints: deque[str] = deque(maxlen=3)

        def watch(record: dict) -> None:
            message = record["message"]
            log.debug("hadoop: %s", message)
            if submitted := re.match(r"Submitted application (\S+)", message):
                self._application = submitted[1]
                log.info("Submitted %s", self._application)
            elif page := re.match(r"The url to track the job: (\S+)", message):
                self._page = page[1]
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
                os.execvpe(hadoop_args[0], hadoop_args, client_environment(env))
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
        # If HDFS is full or gone, no task could say so, and this raises the true cause.
        files.publish(files.join(self._scratch, "failed"), b"\n")
        name = self._application or "the job"
        logs = f"\nSee `yarn logs -applicationId {name}`." if self._application else ""
        if self._page:
            logs += f" Where YARN does not gather logs, see {self._page}"
        last = attempts[-1] if attempts and "state KILLED" not in complaints else {}
        # Hadoop names the task that ended the job; others may have failed once and recovered.
        task = re.search(r"Task failed task(_\w+)", complaints)
        folder = files.join(self._scratch, "failures")
        reports = [name for name in files.list_folder(folder) if task and task[1] in name]
        if reports:
            reason = files.read(files.join(folder, reports[-1])).decode()
            return NocError(f"A task of {name} failed: {reason.strip()}{logs}")
        cause = last.get("hadoop_error", {}).get("message") or complaints
        reason = hadoop_failures.explain(cause, self._opts["python_bin"][0])
        return NocError(f"Hadoop could not run {name}: {reason}{logs}")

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
