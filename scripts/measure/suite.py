"""The command line of a set of parts, each of which fills one section of the page."""

import multiprocessing
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import Any, TypeVar

import click

from noc_core.cli.options import together
from scripts.measure.lab import Lab
from scripts.measure.page import write_section

ROOT = Path(__file__).resolve().parents[2]
Study = TypeVar("Study")
Part = Callable[[Lab, Study], Sequence[str]]  # gives paragraphs of Markdown


def suite_options(name: str, parts: Sequence[str]) -> Callable[[Any], Any]:
    """Each suite has its own cache, so that no timing comes from an experiment that shared the machine."""

    def place(**kind: Any) -> click.Path:
        return click.Path(resolve_path=True, path_type=Path, **kind)

    return together(
        click.argument("data", type=place(exists=True, file_okay=False)),
        click.option(
            "--only", multiple=True, default=parts, type=click.Choice(parts), help="May be repeated."
        ),
        click.option("--no-run", is_flag=True, help="Only write the page, from the results that exist."),
        click.option("--cache", default=ROOT / "build" / name, type=place(file_okay=False)),
        click.option("--page", default=ROOT / "docs/benchmarks.md", type=place(exists=True, dir_okay=False)),
    )


def run_suite(
    parts: Mapping[str, Part[Study]],
    study: Study,
    only: Sequence[str],
    no_run: bool,
    cache: Path,
    page: Path,
    jobs: int = 1,
) -> None:
    """A section with no result at all is left as it is."""
    cache.mkdir(parents=True, exist_ok=True)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each timed process would compile all that it imports
    context, cores = multiprocessing.get_context("spawn"), sorted(os.sched_getaffinity(0))
    jobs = min(jobs, len(cores))
    shares = context.SimpleQueue()
    for worker in range(jobs):
        shares.put(cores[worker::jobs])
    pool = ProcessPoolExecutor(jobs, context, _take_cores, (shares,))
    failures = []
    try:
        for name in only:
            click.echo(name, err=True)
            lab = Lab(cache, page.with_suffix(""), None if no_run else pool)
            paragraphs = parts[name](lab, study)
            failures += lab.failures
            if lab.found:
                stamps = sorted({f"{result['day']} ({result['machine']})" for result in lab.found.values()})
                text = "\n\n".join(filter(None, [*paragraphs, f"Measured on {' and '.join(stamps)}."]))
                write_section(page, name, text)
                click.echo(f"## {name}\n\n{text}\n")
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise click.ClickException(
            "Not run; the same command tries again:\n" + "\n".join(dict.fromkeys(failures))
        )


def _take_cores(shares: "SimpleQueue[list[int]]") -> None:
    """Workers that share no core cannot pin two timed processes to the same one."""
    os.sched_setaffinity(0, shares.get())
