"""Locks a run, so that it has only one driver."""

import errno
import fcntl
import os
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from noc_core.filesystems import files, held_runs, local

# A POSIX lock does not keep out its own process, and closing any handle on the file drops it.
_held_here: set[str] = set()
_registering = threading.Lock()


def hold(run_folder: str) -> AbstractContextManager[None]:
    """Holds the run, creating its folder if need be. Raises LockedError if another live driver has it."""
    owner = f"process {os.getpid()} on {socket.gethostname()}"
    files.check_writable(run_folder)
    run_folder = files.absolute(run_folder)
    if files.is_hdfs(run_folder):
        from noc_core.filesystems.hdfs import hdfs_lock  # late, so that local runs do not load an HTTP stack

        return hdfs_lock.hold(run_folder, owner)
    return _hold_local(run_folder, owner)


@contextmanager
def _hold_local(run_folder: str, owner: str) -> Iterator[None]:
    path = os.path.join(os.path.realpath(run_folder), ".lock")
    with _registering:
        if path in _held_here:
            raise held_runs.refusal(run_folder, owner)
        _held_here.add(path)
    with ExitStack() as stack:
        stack.callback(_held_here.discard, path)
        with local.explained("write", path):
            os.makedirs(run_folder, exist_ok=True)
            handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        stack.callback(os.close, handle)
        with local.explained("lock", path):
            _take(handle, run_folder, owner)
        with held_runs.holding(run_folder, lambda: _still_held(handle, path)):
            yield


def _still_held(handle: int, path: str) -> bool:
    try:
        fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)  # a network disk may have given it to another
        return os.path.samestat(os.fstat(handle), os.stat(path))
    except OSError:
        return False


def _take(handle: int, run_folder: str, owner: str) -> None:
    try:
        # Not flock: forked workers would inherit that, and keep it after the driver was killed.
        fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            raise held_runs.refusal(run_folder, os.read(handle, 1024).decode(errors="replace")) from None
        raise
    # A file of this name that something else wrote serves as well, and keeps its content.
    if re.fullmatch(rb"(process \d+ on \S*)?", os.read(handle, 1024)):
        os.ftruncate(handle, 0)
        os.pwrite(handle, owner.encode(), 0)
