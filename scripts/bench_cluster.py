"""Train CORPUS on the test cluster, and print where the time and the memory went.

    make cluster-up && . .cluster/env
    python -m scripts.bench_cluster CORPUS [options of noc train]

One map task runs at a time on each core, so the sampling share is the tasks' seconds in the sampling kernel,
divided by the cores and by the wall time. All the rest counts as overhead.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from statistics import mean
from typing import Any

import click

import noc_core
from mrjobs.runners.launch import available_cores
from noc_core.filesystems import files
from scripts import peak_memory


def train(
    corpus: Path, options: tuple[str, ...], folder: str, notes: str
) -> tuple[float, list[dict[str, Any]]]:
    with open(corpus, "rb") as stream:
        files.publish(f"{folder}/{corpus.name}", stream)
    python = [sys.executable, peak_memory.__file__, notes]
    command = [*python, str(Path(noc_core.__file__).with_name("__main__.py")), "train"]
    command += [f"{folder}/{corpus.name}", f"--output={folder}/run", "--runner=hadoop", *options]
    command += [f"--python-bin={' '.join(python)}", f"--memcached={os.environ['NOC_TEST_MEMCACHED']}"]
    command += [f"--jobconf=mapreduce.job.running.map.limit={available_cores()}"]
    command += ["--jobconf=mapreduce.map.speculative=false,mapreduce.reduce.speculative=false"]
    began = time.perf_counter()
    if subprocess.run(command).returncode:
        raise click.ClickException("Training failed; its message is above.")
    seconds = time.perf_counter() - began
    return seconds, [json.loads(line) for line in files.read(f"{folder}/run/metrics.jsonl").splitlines()]


def report(seconds: float, metrics: list[dict[str, Any]], notes: str) -> None:
    facts = {name: value for line in metrics for name, value in line.items()}
    cores = min(available_cores(), facts["shards"])
    click.echo(", ".join(f"{facts[name]:,} {name}" for name in ("tokens", "shards", "sweeps", "topics")))
    click.echo("\n| Job | Times run | Mean seconds | Of those, sampling |\n|---|--:|--:|--:|")
    for job in dict.fromkeys(line["job"] for line in metrics):
        lines = [line for line in metrics if line["job"] == job]
        wall = mean(line["seconds"] for line in lines)
        kernel = mean(line.get("sampling_seconds", 0) for line in lines) / cores
        click.echo(f"| {job} | {len(lines)} | {wall:.1f} | {kernel:.1f} |")
    sweeps = [line for line in metrics if line["job"] == "sweep"]
    sampling = sum(line["sampling_seconds"] for line in sweeps) / cores
    click.echo(
        f"\nSampling share of the sweep jobs: {sampling / sum(line['seconds'] for line in sweeps):.0%}"
    )
    click.echo(f"Sampling share of the whole command, {seconds:.0f} s: {sampling / seconds:.0%}")
    for role in ("driver", "map", "reduce"):
        click.echo(f"Peak memory, {role}: {max(map(int, Path(notes, role).read_text().split())) >> 10} MB")


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(corpus: Path, options: tuple[str, ...]) -> None:
    if "NOC_TEST_HDFS" not in os.environ:
        raise click.ClickException("Start the test cluster: make cluster-up && . .cluster/env")
    folder = f"{os.environ['NOC_TEST_HDFS']}/bench/{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as notes:
        try:
            report(*train(corpus, options, folder, notes), notes)
        finally:
            files.remove(folder)


if __name__ == "__main__":
    main()
