"""Tasks that run `noc train` as a user would."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from noc_core.evaluation.held_out import evaluate
from noc_core.jobs.search_phases import DIVIDE, OUTLINE
from noc_core.jobs.sweep_phases import SWEEP
from noc_core.model.model_file import MODEL_FILE, read_model
from noc_core.model.settings import option_name
from noc_core.reading.readers import Document, ReadOptions, read_documents
from noc_core.training.run import METRICS_FILE
from scripts.measure.lab import KEPT_MODEL, Task
from scripts.measure.process import timed
from scripts.measure.suite import ROOT

NOC = [sys.executable, "-m", "noc_core"]


def documents_of(path: Path) -> Iterator[Document]:
    return read_documents(str(path), ReadOptions())


def split_files(data: Path, corpus: str) -> dict[str, Path]:
    return {part: data / "splits" / f"{corpus}.{part}.jsonl.gz" for part in ("train", "test")}


def split_run(data: Path, corpus: str, model: str, sweeps: int | None, **options: Any) -> Task:
    return Task(
        train_and_score, **split_files(data, corpus), model=model, sweeps=sweeps, min_count=1, **options
    )


def train_command(scratch: Path, train: Path, **options: Any) -> list[str]:
    flags = [f"{option_name(name)}={value}" for name, value in options.items() if value is not None]
    return [*NOC, "train", str(train), "-o", str(scratch / "run"), "--quiet", *flags]


@cache
def _warm_up() -> None:
    """Compiles and caches what training imports, so that the first timed run is like any other."""
    modules = "noc_core.cli.commands.train, noc_core.progress, noc_core.training.driver"
    subprocess.run([sys.executable, "-c", f"import {modules}"], cwd=ROOT, check=True)


def time_training(scratch: Path, train: Path, workers: int = 1, **options: Any) -> dict[str, Any]:
    _warm_up()
    return timed(scratch, train_command(scratch, train, workers=workers, **options), workers) | run_figures(
        scratch
    )


def run_figures(scratch: Path) -> dict[str, Any]:
    jobs = [json.loads(line) for line in (scratch / "run" / METRICS_FILE).read_text().splitlines()]
    last = {name: value for job in jobs for name, value in job.items()}
    sweeps = [job for job in jobs if job["job"] == SWEEP.name]
    return {
        **{name: last[name] for name in ("tokens", "words", "documents", "shards", "sweeps", "topics")},
        "mean_topics": mean(job["topics"] for job in sweeps),
        "kernel": sum(job["sampling_seconds"] for job in sweeps),
        "sweep_seconds": sum(job["seconds"] for job in sweeps),
        # All that a peer's training call stands for: neither reading the text nor writing the model.
        "sampling": sum(
            job["seconds"] for job in jobs if "sweeps" in job or job["job"] in (OUTLINE.name, DIVIDE.name)
        ),
    }


def train_and_score(
    scratch: Path, train: Path, test: Path, brief: bool = False, **options: Any
) -> dict[str, Any]:
    """A brief run keeps no model and has no NMI, which costs twice as much as the other scores."""
    figures = time_training(scratch, train, **options)
    documents = (replace(document, label=None) if brief else document for document in documents_of(test))
    scores = evaluate(read_model(str(scratch / "run")), documents)
    if not brief:
        (scratch / "run" / MODEL_FILE).replace(scratch / KEPT_MODEL)
    return scores | figures
