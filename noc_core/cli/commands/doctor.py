"""`noc doctor`."""

import os
import posixpath
import stat
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import click

from mrjobs.runners.launch import JobLauncher
from noc_core.cli.options import config_option, gather, given_options, quiet_option, settings_options, warn
from noc_core.cli.read_options import read_options
from noc_core.cli.runner_options import runner_options
from noc_core.editing.guide import read_guide
from noc_core.errors import LockedError, NocError
from noc_core.filesystems import files, lock
from noc_core.jobs.phases import Scale
from noc_core.jobs.probe_phase import PROBE, ProbePlan
from noc_core.model.settings import Settings
from noc_core.reading.inputs import find_files
from noc_core.reading.readers import ReadOptions
from noc_core.storage import memcached
from noc_core.storage.outputs import Folder, check_outputs
from noc_core.terminal import echo
from noc_core.text.stop_words import TextOptions
from noc_core.training.run import RunFolder, check_usable

CACHE_REMEDY = (
    "Start Memcached there, open its port, or mend --memcached. Training works without it, more slowly."
)


@click.command()
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option("-o", "--output", metavar="RUN", help="Where a run will go.  [default: a scratch folder]")
@runner_options
@settings_options
@read_options
@config_option
@quiet_option
def doctor(inputs: tuple[str, ...], output: str | None, quiet: bool, **values: Any) -> None:
    """Check the set-up for a runner, and say what to mend.

    Takes the arguments of `noc train`, and runs one small job. Exits 1 if a check fails.

    \b
    Example:
      noc doctor --runner hadoop --memcached cache:11211
    """
    settings, launcher = gather(Settings, values), gather(JobLauncher, values)
    gather(TextOptions, values).rules()  # raises as `noc train` would, like the next line
    read_guide(values["guide"]).check(settings)
    warn(settings.unheeded(given_options()) + launcher.unheeded(given_options()))
    output = output or ("hdfs:///" if launcher.prefers_hdfs() else None)
    failures = []

    def check(name: str, test: Callable[[], str]) -> bool:
        try:
            finding = test()
        except NocError as error:
            failures.append(name)
            echo(f"FAIL  {name}: {error}".replace("\n", "\n      "))
            return False
        if not quiet:
            echo(f"ok    {name}: {finding}")
        return True

    samples: list[str] = []  # a file of each input, for the task to read

    def find_inputs() -> str:
        found = [find_files([given], gather(ReadOptions, values)) for given in inputs]
        for path, *_ in filter(None, found):
            with files.open_binary(path) as stream:
                stream.read(1)
            samples.append(path)
        return f"{len({path for paths in found for path in paths}):,} file(s)"

    if inputs:
        check("input", find_inputs)
    servers = [server for server in launcher.memcached if check("memcached", partial(_cache, server))]
    ready = [check("storage", partial(_storage, launcher, inputs, output))]
    if all(ready):
        check("lock", partial(_lock, output))
        check("permissions", partial(_permissions, output))
    if launcher.runner == "hadoop":
        from mrjobs.runners import yarn

        ready.append(check("yarn", lambda: f"{len(yarn.unfinished())} application(s) running or waiting"))
    with launcher:
        if launcher.runner == "spark":
            ready.append(check("spark", lambda: str(launcher.spark.application)))
        if all(ready):
            check("tasks", partial(_tasks, launcher, output, ProbePlan(servers, samples)))
    if failures:
        raise NocError(f"{len(failures)} check(s) failed. Mend them, and run `noc doctor` again.")


def _cache(server: str) -> str:
    if not memcached.keeps_values(server):
        raise NocError(f"{server} does not answer, or does not keep a value. {CACHE_REMEDY}")
    return server


@contextmanager
def _scratch_folder(output: str | None) -> Iterator[str]:
    """Gives a new name as near to the run as exists, so that the checks leave nothing behind."""
    if output == "hdfs:///":
        from noc_core.filesystems.hdfs.hdfs_client import home

        place = home(output)
    else:
        place = files.absolute(output or tempfile.gettempdir())
        while not files.exists(place):
            place = posixpath.dirname(place)
    folder = files.join(files.absolute(place), f"noc-doctor-{uuid.uuid4().hex}")
    try:
        yield folder
    finally:
        files.remove(folder)


def _storage(launcher: JobLauncher, inputs: tuple[str, ...], output: str | None) -> str:
    launcher.check_reach(inputs, output or tempfile.gettempdir())
    if output:
        check_outputs({}, inputs, Folder(output))
        check_usable(output)
    with _scratch_folder(output) as folder:
        path = files.join(folder, "file")
        for content in (b"old", b"new"):
            files.publish(path, content)
            if files.read(path) != content:
                raise NocError(f"{path} does not hold what was just written to it. Choose other storage.")
    return f"can write, replace and read in {posixpath.dirname(folder)}"


def _lock(output: str | None) -> str:
    with _scratch_folder(output) as folder, lock.hold(folder):
        files.publish(files.join(folder, "file"), b"")
        with suppress(LockedError), lock.hold(folder):
            raise NocError(f"Two drivers could both lock {folder}. Choose other storage.")
    return "it can be taken, and keeps a second driver out"


def _permissions(output: str | None) -> str:
    with _scratch_folder(output) as folder:
        files.publish(path := files.join(folder, "file"), b"")
        if not files.is_hdfs(path):
            return f"new files are {stat.filemode(os.stat(path).st_mode)}"
        from noc_core.filesystems.hdfs import hadoop_conf, webhdfs

        status, umask = webhdfs.status(path), hadoop_conf.umask()
    mode = int(status["permission"], 8)
    finding = f"new files are {stat.filemode(stat.S_IFREG | mode)} {status['owner']}:{status['group']}"
    if status.get("aclBit"):
        return f"{finding}, by the folder's default ACL"
    if mode & umask:
        raise NocError(
            f"{finding}, though the umask is {umask:03o}. "
            "Check the folder's default ACL, and that NOC_WEBHDFS names the NameNodes themselves."
        )
    return f"{finding}, by the umask {umask:03o}"


def _tasks(launcher: JobLauncher, output: str | None, plan: ProbePlan) -> str:
    with _scratch_folder(output) as folder:
        run = RunFolder(folder, launcher)
        result = run.launch(PROBE, plan, 1, Scale())
        if not (nodes := result.under("node")):
            raise NocError("The task ended without an answer. Check that --python-bin names a Python.")
        run.workspace.get(ProbePlan, nodes[0].payload.decode())  # what a task writes, the driver must read
    faults = [
        f"A task on {record.origin} cannot read the input. {record.payload.decode()}"
        for record in result.under("no-input")
    ]
    if unreached := [record.origin for record in result.under("no-cache")]:
        faults.append(f"A task cannot use {', '.join(unreached)}. {CACHE_REMEDY}")
    if faults:
        raise NocError("\n".join(faults))
    return f"a task ran on the {launcher.runner} runner, under {nodes[0].origin}"
