"""Training progress on standard error: a bar on a terminal, plain lines elsewhere."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from rich.console import Console
from rich.logging import RichHandler
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from noc_core.training.driver import Report

log = logging.getLogger("noc_core")


@contextmanager
def show_progress(sweeps: int, quiet: bool) -> Iterator[Report]:
    with ExitStack() as stack:
        if sys.stderr.isatty() and not quiet:
            # The inline runner swaps the standard streams while a task runs, so hold on to the real one.
            console = Console(file=sys.stderr)
            columns = (
                SpinnerColumn(),
                TextColumn("{task.description}"),
                BarColumn(),
                MofNCompleteColumn(),
                "sweeps",
            )
            bar = Progress(
                *columns, TimeElapsedColumn(), console=console, redirect_stdout=False, redirect_stderr=False
            )
            task = stack.enter_context(bar).add_task("Preparing", total=sweeps)
            handler: logging.Handler = RichHandler(
                console=console, show_time=False, show_level=False, show_path=False
            )

            def report(line: dict[str, Any]) -> None:
                bar.update(task, completed=line["sweeps"], description=f"{line['topics']} topics")
        else:
            handler = logging.StreamHandler(sys.stderr)
            handler.setFormatter(
                logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S")
            )

            def report(line: dict[str, Any]) -> None:
                log.info(
                    f"{line['job']}: {line['sweeps']}/{sweeps} sweeps, "
                    f"{line['topics']} topics, {line['seconds']:.1f} s"
                )

        log.setLevel(logging.WARNING if quiet else logging.INFO)
        log.addHandler(handler)
        stack.callback(log.removeHandler, handler)
        yield report
