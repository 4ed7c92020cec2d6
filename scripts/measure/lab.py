"""Runs tasks, and keeps each result in a JSON file named after the task's settings."""

import hashlib
import json
import math
import os
import platform
import re
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, as_completed
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import click

Key = TypeVar("Key")
REPEATS = 3
KEPT_MODEL = "kept.model"  # a task leaves this in its scratch folder for later tasks


class Result(dict[str, Any]):
    """Empty if its task was not run. A missing figure is NaN, and so is all that is computed from it."""

    def __missing__(self, name: str) -> float:
        return math.nan


class Task:
    """A call of `function(scratch_folder, **settings)`. A setting of None is left out."""

    def __init__(self, function: Callable[..., dict[str, Any]], **settings: Any) -> None:
        self.function = function
        self.settings = {name: value for name, value in settings.items() if value is not None}
        self._turn = 0

    def __str__(self) -> str:
        shown = (f"{name}={getattr(value, 'name', value)!s:.40}" for name, value in self.settings.items())
        return " ".join([self.function.__name__, *shown])

    def again(self, turn: int) -> "Task":
        """The same call, with a result of its own."""
        task = Task(self.function, **self.settings)
        task._turn = turn
        return task

    def key(self) -> str:
        """A file counts by its content."""
        text = json.dumps(self.settings, sort_keys=True, default=_digest)
        return f"{self.function.__name__}-{hashlib.sha256(text.encode()).hexdigest()[:16]}{'+' * self._turn}"


class Lab:
    """One part's view of the results. Without a pool it runs nothing."""

    def __init__(self, folder: Path, plots: Path, pool: Executor | None) -> None:
        self.folder, self.plots, self._pool = folder, plots, pool
        self.found: dict[str, Result] = {}
        self.failures: list[str] = []

    def results(self, tasks: Mapping[Key, Task | None]) -> dict[Key, Result]:
        """None stands for a task that cannot be set up, for want of an earlier result."""
        paths = {name: self._path(task) for name, task in tasks.items() if task}
        waiting = {path: tasks[name] for name, path in paths.items() if path and not path.exists()}
        if self._pool:
            running = {self._pool.submit(_run, task, path): task for path, task in waiting.items() if task}
            for done, future in enumerate(as_completed(running), 1):
                failure, seconds = future.result()
                click.echo(
                    f"  {done}/{len(running)} {running[future]}: {failure or f'{seconds:.1f} s'}", err=True
                )
                self.failures += [str(running[future])] if failure else []
        return {name: self._read(paths.get(name)) for name in tasks}

    def result(self, task: Task | None) -> Result:
        return self.results({"": task})[""]

    def repeated(self, tasks: Mapping[Key, Task | None]) -> dict[Key, list[Result]]:
        """Each several times. They take turns, so that a slow spell of the machine falls on all alike."""
        turns = [
            self.results({name: task and task.again(turn) for name, task in tasks.items()})
            for turn in range(REPEATS)
        ]
        return {name: [turn[name] for turn in turns] for name in tasks}

    def _path(self, task: Task) -> Path | None:
        try:
            return self.folder / f"{task.key()}.json"
        except FileNotFoundError as error:
            if self._pool:
                self.failures.append(f"{error.filename} is missing")
            return None

    def _read(self, path: Path | None) -> Result:
        if not (path and path.exists()):
            return Result()
        result = self.found[path.name] = Result(json.loads(path.read_text()))
        if path.with_suffix(".model").exists():
            result["model_file"] = path.with_suffix(".model")
        return result


def _run(task: Task, path: Path) -> tuple[str | None, float]:
    """What went wrong, if anything, and the seconds taken. One failure must not cost the other results."""
    began = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=path.parent) as name:
        scratch = Path(name)
        try:
            result = task.function(scratch, **task.settings)
        except Exception:
            return f"failed\n{traceback.format_exc(-3)}", 0
        if (scratch / KEPT_MODEL).exists():
            (scratch / KEPT_MODEL).replace(path.with_suffix(".model"))
        stamp = {"task": str(task), "machine": _machine(), "day": time.strftime("%Y-%m-%d")}
        (scratch / "result").write_text(json.dumps(stamp | result))
        (scratch / "result").replace(path)
    return None, time.perf_counter() - began


@cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _machine() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores"
