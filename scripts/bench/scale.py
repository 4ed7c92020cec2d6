"""From a tenth of a large corpus to ten times as much, with a process for each task."""

import gzip
import re
import subprocess
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from noc_core.model.model_file import read_model
from noc_core.storage.layout import MODEL_FILE, WORK_FOLDER
from noc_core.storage.versions import read_index
from scripts.bench.multiplied import multiply
from scripts.bench.study import Study
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.ours import NOC, run_figures, train_command
from scripts.measure.page import shown, table

SWEEPS, COPIES = 10, 10


def train_tenths(scratch: Path, corpus: Path, tenths: int) -> dict[str, Any]:
    """A shard for each tenth, so that all shards are alike."""
    with gzip.open(corpus) as lines, gzip.open(part := scratch / "part.jsonl.gz", "wb", 1) as chosen:
        chosen.writelines(line for row, line in enumerate(lines) if row % 10 < tenths)
    return train_in_processes(scratch, part, shards=tenths)


def train_copies(scratch: Path, corpus: Path, copies: int) -> dict[str, Any]:
    multiply(corpus, copies, scratch / "copies")
    return train_in_processes(scratch, scratch / "copies")


def retrain_copies(scratch: Path, corpus: Path, copies: int) -> dict[str, Any]:
    """A store gets all files but the last, and is then retrained on all."""
    multiply(corpus, copies, scratch / "copies")
    paths, store, figures = sorted(map(str, (scratch / "copies").iterdir())), scratch / "store", {}
    for start, inputs in {"cold": paths[:-1], "warm": paths}.items():
        began = time.perf_counter()
        peaks = watch_peaks(
            [*NOC, "retrain", str(store), *inputs, f"--sweeps={SWEEPS}", "--runner=local", "--quiet"]
        )
        version = read_index(str(store)).versions[-1]
        figures[start] = peaks | {
            "wall": time.perf_counter() - began,
            "tokens": version.tokens,
            "topics": version.topics,
            "kept": version.changes["kept"],
        }
    return figures


def train_in_processes(scratch: Path, corpus: Path, **options: Any) -> dict[str, Any]:
    began = time.perf_counter()
    run = scratch / "run"
    peaks = watch_peaks(train_command(scratch, corpus, sweeps=SWEEPS, runner="local", **options), run)
    figures = {"wall": time.perf_counter() - began, **run_figures(scratch), **peaks}
    megabytes = partial(_megabytes, run)

    model, counts = read_model(str(run), whole=False), megabytes("step-*/topics-*")
    rows = [len(seating.counts.ngrams) for seating in model.seatings()]
    own = (
        megabytes("corpus/shard-*")
        - megabytes("corpus/shard-*-wording-*")
        + megabytes("step-*/assignments-*")
    )
    return figures | {
        "rows": sum(rows),
        "most_rows": max(rows),
        "model_mb": (run / MODEL_FILE).stat().st_size / 1e6,
        "work_mb": megabytes("*/*"),
        "counts_mb": counts,
        "fetched_mb": counts + own / figures["shards"],
    }


def _megabytes(run: Path, pattern: str) -> float:
    return sum(path.stat().st_size for path in run.glob(f"{WORK_FOLDER}/{pattern}")) / 1e6


def watch_peaks(command: list[str], run: Path | None = None) -> dict[str, float]:
    """Peak megabytes of the driver, of the largest task of each kind, and of that run's subtrees."""
    peaks: dict[str, float] = defaultdict(float)
    driver = psutil.Popen(command)
    while driver.poll() is None:
        with suppress(psutil.Error, OSError):  # a task may end while it is looked at
            for process in [driver, *driver.children(recursive=True)]:
                for kibibytes in re.findall(
                    r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()
                ):
                    for role in ["driver_mb"] if process is driver else _roles(process.cmdline()):
                        peaks[role] = max(peaks[role], int(kibibytes) * 1024 / 1e6)
            if run:
                peaks["subtrees_mb"] = max(peaks["subtrees_mb"], _megabytes(run, "step-000000/subtree-*"))
        time.sleep(0.3)
    if driver.returncode:
        raise subprocess.CalledProcessError(driver.returncode, command)
    return peaks


def _roles(arguments: list[str]) -> list[str]:
    if "--mapper" in arguments:
        return ["map_mb", *["sweep_mb"] * arguments[1].endswith("sweep.py")]
    return ["reduce_mb"] * ("--reducer" in arguments)


def _medians(runs: list[Result]) -> Result:
    numbers = [name for name, value in runs[0].items() if isinstance(value, int | float)]
    return Result({name: median(run[name] for run in runs) for name in numbers if all(runs)})


def copied_runs(lab: Lab, study: Study) -> list[Result]:
    return [
        lab.result(Task(train_copies, corpus=study.large_corpus, copies=copies)) for copies in (1, COPIES)
    ]


def scale(lab: Lab, study: Study) -> list[str]:
    runs = lab.repeated(
        {tenths: Task(train_tenths, corpus=study.large_corpus, tenths=tenths) for tenths in (1, 10)}
    )
    figures = {
        "tokens": "Tokens",
        "topics": "Topics",
        "sweep_mb": "Peak MB of a sweep's map task",
        "fetched_mb": "MB that it fetches",
        "counts_mb": "Of those, the shared counts",
    }
    return [_growth(["A tenth", "All"], list(map(_medians, runs.values())), figures)]


def large(lab: Lab, study: Study) -> list[str]:
    runs = [Result(run, nanoseconds=1e9 * run["wall"] / run["tokens"]) for run in copied_runs(lab, study)]
    figures = {
        "tokens": "Tokens",
        "words": "Words",
        "rows": "N-grams, by topic",
        "shards": "Shards",
        "topics": "Topics",
        "wall": "Seconds, from raw text to model",
        "nanoseconds": "The same, in nanoseconds a token",
        "driver_mb": "Peak MB of the driver",
        "map_mb": "Peak MB of a map task",
        "reduce_mb": "Peak MB of a reducer",
        "counts_mb": "MB of shared counts",
        "subtrees_mb": "MB of the first search's results",
        "model_mb": "MB of the model",
    }
    return [_growth(["One copy", f"{COPIES} copies"], runs, figures)]


def retraining(lab: Lab, study: Study) -> list[str]:
    runs = lab.result(Task(retrain_copies, corpus=study.large_corpus, copies=COPIES))
    figures = {
        "tokens": "Tokens",
        "topics": "Topics",
        "kept": "Of them, kept from the version before",
        "wall": "Seconds, from raw text to model",
        "driver_mb": "Peak MB of the driver",
        "map_mb": "Peak MB of a map task",
        "reduce_mb": "Peak MB of a reducer",
    }
    versions = [Result(runs.get(start, {})) for start in ("cold", "warm")]
    rows = [[title, *(shown(version[name]) for version in versions)] for name, title in figures.items()]
    return [table(["", "First version", "Retrained"], rows)]


def _growth(names: list[str], runs: list[Result], figures: dict[str, str]) -> str:
    small, big = runs
    rows = [
        [title, shown(small[name]), shown(big[name]), shown(big[name] / small[name], ".2f")]
        for name, title in figures.items()
    ]
    return table(["", *names, "Growth"], rows)
