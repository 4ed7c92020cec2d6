"""From a tenth of a large corpus to all of it, and on paper to the NOC paper's largest."""

import gzip
import math
import re
import subprocess
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

from noc_core.corpus.stop_words import TextOptions
from noc_core.corpus.tokeniser import Tokeniser
from noc_core.models.settings import Settings
from noc_core.storage.model_file import MODEL_FILE, read_model
from noc_core.training.preparation import SHARD_TOKENS
from noc_core.training.run import WORK_FOLDER
from scripts.bench.study import MODELS, Study
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.ours import documents_of, time_training, train_command
from scripts.measure.page import shown, table, verdict

SWEEPS, TOPICS = 10, 250
SIZED_MODEL = "noc-buddy"

# The paper's corpus and cluster, with a gigabit link assumed for each node.
REVIEWS, NODES, TASKS_PER_NODE, TASK_MB, NODE_MB_PER_SECOND = 34_686_770, 40, 2, 2000, 125


def train_tenths(scratch: Path, corpus: Path, tenths: int, model: str) -> dict[str, Any]:
    """A shard for each tenth, so that all shards are alike."""
    with gzip.open(corpus) as lines, gzip.open(part := scratch / "part.jsonl.gz", "wb", 1) as chosen:
        chosen.writelines(line for row, line in enumerate(lines) if row % 10 < tenths)
    options: dict[str, Any] = {"model": model, "max_topics": TOPICS, "shards": tenths}
    figures = time_training(scratch, part, sweeps=SWEEPS, **options)
    run = scratch / "run"
    figures["model_mb"] = (run / MODEL_FILE).stat().st_size / 1e6
    figures["work_mb"] = sum(path.stat().st_size for path in (run / WORK_FOLDER).rglob("*")) / 1e6
    figures["rows"] = sum(len(each.counts.ngrams) for each in read_model(str(run), whole=False).seatings())
    if model == SIZED_MODEL:
        command = train_command(scratch, part, sweeps=SWEEPS + 1, runner="local", workers=1, **options)
        figures["task_mb"] = largest_map_task(command)
    return figures


def largest_map_task(command: list[str]) -> float:
    """Peak megabytes."""
    peaks = []
    driver = psutil.Popen(command)
    while driver.poll() is None:
        with suppress(psutil.Error, OSError):  # a task may end while it is looked at
            for task in driver.children(recursive=True):
                if "--mapper" in task.cmdline():
                    peaks += re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{task.pid}/status").read_text())
        time.sleep(0.05)
    if driver.returncode:
        raise subprocess.CalledProcessError(driver.returncode, command)
    return max(map(int, peaks)) * 1024 / 1e6


def mean_length(scratch: Path, corpus: Path) -> dict[str, Any]:
    tokeniser = Tokeniser(TextOptions().rules())
    lengths = [sum(map(len, tokeniser.runs(document))) for document in islice(documents_of(corpus), 10_000)]
    return {"tokens": sum(lengths) / len(lengths)}


def _runs(lab: Lab, study: Study, model: str) -> list[Result]:
    corpus = study.data / "corpora/imdb_100k.jsonl.gz"
    return [lab.result(Task(train_tenths, corpus=corpus, tenths=tenths, model=model)) for tenths in (1, 10)]


def scale(lab: Lab, study: Study) -> list[str]:
    runs = {model: _runs(lab, study, model) for model in MODELS}

    def figures(tenth: Result, whole: Result) -> list[str]:
        tokens = whole["tokens"] / tenth["tokens"]
        return [
            *(verdict(whole[clock] / tenth[clock] / tokens, highest=1.3) for clock in ("wall", "sampling")),
            shown(whole["mean_topics"] / tenth["mean_topics"], ".2f"),
            verdict(whole["peak_mb"], highest=3000, form=",.0f"),
            verdict(whole["task_mb"], highest=TASK_MB, form=",.0f"),
            shown(whole["task_mb"] / tenth["task_mb"], ".2f"),
        ]

    aims = {
        "Growth of time per token, raw text to model": "1.3 at most",
        "The same, for sampling alone": "1.3 at most",
        "Growth of the number of topics": "",
        "Peak MB of the whole run": "3,000 at most",
        "Peak MB of a map task": f"{TASK_MB:,} at most",
        "Growth of a map task's peak": "",
    }
    columns = {
        "documents": "Documents",
        "tokens": "Tokens",
        "mean_topics": "Topics",
        "sampling": "Sampling s",
    }
    columns |= {"wall": "Wall s", "cpu": "CPU s", "peak_mb": "Peak MB", "model_mb": "Model MB"}
    rows = [[model, *(shown(run[column]) for column in columns)] for model in MODELS for run in runs[model]]
    judged = zip(aims, aims.values(), *(figures(*runs[model]) for model in MODELS), strict=True)
    return [table(["Figure", "Aim", *MODELS], judged, 2), table(["Model", *columns.values()], rows)]


def sizing(lab: Lab, study: Study) -> list[str]:
    tenth, whole = _runs(lab, study, SIZED_MODEL)
    review = lab.result(Task(mean_length, corpus=study.data / "corpora/amazon_reviews.jsonl.gz"))
    if not (tenth and whole and review):
        return ["The estimate's measurements were not run."]
    return estimate(tenth, whole, review["tokens"])


def estimate(tenth: Result, whole: Result, review_tokens: float) -> list[str]:
    tokens = REVIEWS * review_tokens
    seconds = whole["sampling"] / whole["tokens"] / whole["sweeps"]
    power = math.log(whole["model_mb"] / tenth["model_mb"], whole["tokens"] / tenth["tokens"])
    model_mb = whole["model_mb"] * (tokens / whole["tokens"]) ** power
    work_bytes = (whole["work_mb"] - whole["model_mb"]) * 1e6 / whole["tokens"]
    hours = tokens * seconds * Settings.sweeps / (NODES * TASKS_PER_NODE) / 3600
    rows = [
        ["Tokens", f"{review_tokens:.0f} a review", f"{tokens / 1e9:.1f} billion"],
        ["Shards", f"{SHARD_TOKENS:,} tokens each", f"{tokens / SHARD_TOKENS:,.0f}"],
        [
            f"{Settings.sweeps} sweeps, if nothing below binds",
            f"{seconds * 1e6:.2f} microseconds a token and sweep",
            f"{hours:.1f} hours",
        ],
        ["Shards and assignments", f"{work_bytes:.0f} bytes a token", f"{work_bytes * tokens / 1e9:,.0f} GB"],
        ["Counts", f"grow as tokens to the power {power:.2f}", f"{model_mb / 1e3:,.1f} GB"],
    ]

    # Each limit, as the megabytes of counts at which it is met.
    task_growth = max(whole["task_mb"] - tenth["task_mb"], 1) / (whole["model_mb"] - tenth["model_mb"])
    shard_seconds = SHARD_TOKENS * Settings.sweeps_per_job * seconds
    limits = {
        "fetching the counts for a shard takes as long as sampling it": (
            shard_seconds * NODE_MB_PER_SECOND / TASKS_PER_NODE
        ),
        f"the model, which the driver joins and every reader loads whole, passes {TASK_MB:,} MB": TASK_MB,
        f"a map task passes {TASK_MB:,} MB, with the counts in {NODES} parts": (
            max(whole["model_mb"] + (TASK_MB - whole["task_mb"]) / task_growth, 1) * NODES
        ),
        "the model's n-grams outgrow their 32-bit row numbers": whole["model_mb"] * 2**31 / whole["rows"],
    }
    reviews = {
        limit: REVIEWS * (megabytes / model_mb) ** (1 / power)
        for limit, megabytes in sorted(limits.items(), key=lambda pair: pair[1])
    }
    met = [
        [limit, f"{count / 1e6:,.1f}", "yes" if count < REVIEWS else "no"] for limit, count in reviews.items()
    ]
    return [
        table(["Quantity", "From", "Estimate"], rows, 2),
        table(["Limit", "Met at, million reviews", "Within the paper's corpus"], met),
        f"First to break, by this estimate: {met[0][0]}.",
    ]
