"""Shows training's progress and logs: a bar on a terminal, lines elsewhere."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from logging.handlers import WatchedFileHandler
from typing import Any

from rich.console import Console
from rich.logging import RichHandler
from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

from noc_core.errors import InputError
from noc_core.terminal import PrintableFormatter
from noc_core.training.driver import Report

log = logging.getLogger("noc_core")


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created)),
            "level": record.levelname,
            "message": record.getMessage(),
            **getattr(record, "figures", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


FORMATS = {
    "text": PrintableFormatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S"),
    "json": _JsonFormatter(),
}


@contextmanager
def show_progress(
    quiet: bool, log_format: str = "text", quiet_level: int = logging.WARNING
) -> Iterator[Report]:
    """Shows it on standard error."""
    with ExitStack() as stack:
        bar = None
        if sys.stderr.isatty() and not quiet and log_format == "text":
            # The inline runner swaps the standard streams while a task runs, so hold on to the real one.
            console = Console(file=sys.stderr)
            columns = SpinnerColumn(), "{task.description}", BarColumn(), "{task.fields[count]}"
            bar = Progress(
                *columns, TimeElapsedColumn(), console=console, redirect_stdout=False, redirect_stderr=False
            )
            task = stack.enter_context(bar).add_task("Preparing", total=None, count="")
            handler: logging.Handler = RichHandler(
                console=console, show_time=False, show_level=False, show_path=False
            )
            handler.setFormatter(PrintableFormatter())
            handler.addFilter(partial(_is_no_progress, partial(bar.update, task)))
        else:
            handler = logging.StreamHandler(sys.stderr)
            handler.setFormatter(FORMATS[log_format])

        def report(line: dict[str, Any]) -> None:
            done, planned = line.get("sweeps", 0), line["planned_sweeps"]
            count = f"{done} of up to {planned} sweeps"  # since a run that has settled ends sooner
            if "sweeps" in line:
                size = f"{line['topics']} topics"
                summary = f"{count}, {size}"
            else:
                size = f"{line['leaves']} leaves"
                summary = f"{line['regions']} region(s), {size}"
            log.info(f"{line['job']}: {summary}, {line['seconds']:.1f} s", extra={"figures": line})
            if bar:
                bar.update(task, completed=done, total=planned, description=size, count=count)

        stack.enter_context(_attached(handler, quiet_level if quiet else logging.INFO))
        yield report


def _is_no_progress(update_bar: Callable[..., None], record: logging.LogRecord) -> bool:
    """On a terminal, the bar stands for such lines."""
    figures = getattr(record, "figures", {})
    if "embedded_share" in figures:
        update_bar(completed=figures["embedded_share"], total=1, description=record.getMessage())
    return not figures.keys() & {"job", "embedded_share"}


@contextmanager
def log_to_file(path: str, log_format: str) -> Iterator[None]:
    try:
        handler = _LogFile(path, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check --log-file.") from None
    handler.setFormatter(FORMATS[log_format])
    try:
        with _attached(handler, logging.INFO):
            yield
    finally:
        with suppress(OSError):  # `handleError` has told of it
            handler.close()


class _LogFile(WatchedFileHandler):
    """Follows a rotation. A full disk costs one message, and does not stop the run."""

    def handleError(self, record: logging.LogRecord) -> None:
        log.removeHandler(self)
        log.error(f"Cannot write {self.baseFilename}: {sys.exc_info()[1]}. The rest of this log is lost.")


@contextmanager
def _attached(handler: logging.Handler, level: int) -> Iterator[None]:
    before = log.level
    handler.setLevel(level)
    log.setLevel(min(level, before or level))
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(before)
