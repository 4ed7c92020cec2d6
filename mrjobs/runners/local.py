"""Adapts mrjob's runner for several processes on one machine."""

import re
import subprocess
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, BinaryIO

from mrjob.local import LocalMRJobRunner

from mrjobs.runners.inline import LiteralFiles
from mrjobs.runners.launch import explained_failure
from noc_core.errors import NocError

# Only the main thread handles a signal, and it sleeps on if another thread received it.
WAKE_SECONDS = 0.2


class Runner(LocalMRJobRunner):
    """Avoids mrjob's process pool, which leaves tasks running when a job fails or stops.

    A failed task raises NocError with its cause.
    """

    fs = LiteralFiles()

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._tasks: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._stopped = False

    def _run_multiple(self, funcs: Iterable[Callable[[], None]], num_processes: None = None) -> None:
        with ThreadPoolExecutor(self._num_cores()) as pool:
            try:
                running = {pool.submit(func) for func in funcs}
                while running:
                    ended, running = wait(running, WAKE_SECONDS, FIRST_EXCEPTION)
                    for task in ended:
                        task.result()
            except BaseException:
                with self._starting:
                    self._stopped = True
                for process in self._tasks:
                    process.kill()
                raise

    def _invoke_task_func(self, task_type: str, step_num: int, task_num: int) -> Callable[..., None]:
        command = self._substep_args(step_num, task_type)

        def invoke(stdin: BinaryIO, stdout: BinaryIO, stderr: BinaryIO, wd: str, env: dict[str, str]) -> None:
            with self._starting:
                if self._stopped:
                    return
                process = subprocess.Popen(
                    command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=wd, env=env
                )
                self._tasks.append(process)
            if code := process.wait():
                raise NocError(_cause(Path(stderr.name).read_text(errors="replace"), code))

        return invoke


def _cause(log: str, code: int) -> str:
    if expected := explained_failure(log):
        return expected
    if code < 0:
        ending = f"was killed by signal {-code}. If memory ran out, raise --shards or lower --workers."
    else:
        ending = "failed:\n" + re.sub(r"(?m)^reporter:.*\n", "", log).strip()
    return f"A task {ending}\nThe same command resumes the run."
