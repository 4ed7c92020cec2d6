"""Tracks the runs that this process has locked. A lock can be lost, so each change to a run checks it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from noc_core.errors import LockedError

_still_held: dict[str, Callable[[], bool]] = {}


@contextmanager
def holding(run: str, still_held: Callable[[], bool]) -> Iterator[None]:
    _still_held[run] = still_held
    try:
        yield
    finally:
        if _still_held.get(run) is still_held:
            del _still_held[run]


def run_of(path: str) -> str | None:
    """Finds the held run that an absolute path lies in."""
    return max((run for run in tuple(_still_held) if path.startswith(f"{run}/")), key=len, default=None)


def confirm(path: str) -> None:
    """Raises LockedError if the absolute path lies in a run whose lock is lost."""
    if (run := run_of(path)) and not _still_held[run]():
        raise LockedError(
            f"This driver lost its lock on {run}: another took over, or the lock's file was deleted. "
            "Let any other driver finish, then run the same command again."
        )


def refusal(run_folder: str, owner: str) -> LockedError:
    holder = owner or "another driver"
    return LockedError(f"{run_folder} is in use by {holder}. Wait for it to finish, or stop it.")
