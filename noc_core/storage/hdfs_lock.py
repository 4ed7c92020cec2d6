"""The run lock on HDFS, which has no locks that end with their process.

The newest of the files ``.lock-1``, ``.lock-2``, ... names the holder, who keeps changing its modification
time. Taking the lock is creating the next file, which only one contender can do. Times are compared only with
themselves, so clocks need not agree.
"""

import io
import json
import os
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import hdfs

from noc_core.errors import NocError
from noc_core.storage import webhdfs
from noc_core.storage.hdfs_client import call
from noc_core.storage.lock import refusal

BEAT_SECONDS = 2.0
SILENCE_SECONDS = 45.0  # after which a holder counts as dead
RELEASED = 1  # the modification time of a lock that was given up


@contextmanager
def hold(run: str, owner: str) -> Iterator[None]:
    turn = _take(run, owner)
    done = threading.Event()
    beating = threading.Thread(target=_beat, args=(run, turn, done), daemon=True)
    beating.start()
    try:
        yield
    finally:
        done.set()
        # If HDFS is gone the lock expires by itself, and waiting would only delay the real error.
        beating.join(timeout=5)


def _path(run: str, turn: int) -> str:
    return f"{run}/.lock-{turn}"


def _turns(run: str) -> list[int]:
    matches = (re.fullmatch(r"\.lock-(\d+)", name) for name in webhdfs.list_folder(run))
    return sorted(int(match[1]) for match in matches if match)


def _take(run: str, owner: str) -> int:
    record = json.dumps({"owner": owner, "machine": _machine(), "pid": os.getpid()}).encode()
    while True:
        last = max(_turns(run), default=0)
        try:
            if last:
                _outlast(run, last)
        except FileNotFoundError:
            continue  # a quicker contender has cleared it away
        if _create(_path(run, last + 1), record):
            *older, newest = _turns(run)
            if newest == last + 1:
                webhdfs.lost_runs.discard(run)
                for turn in older:
                    webhdfs.remove(_path(run, turn))
                return newest


def _outlast(run: str, turn: int) -> None:
    """Return once the holder is known to be gone; raise at its first sign of life."""
    path = _path(run, turn)
    first = webhdfs.status(path)["modificationTime"]
    holder = json.loads(webhdfs.read(path))
    deadline = time.monotonic() + SILENCE_SECONDS
    while (latest := webhdfs.status(path)["modificationTime"]) != RELEASED:
        if holder["machine"] == _machine() and not _is_running(holder["pid"]):
            return
        if latest != first:
            raise refusal(run, holder["owner"])
        if time.monotonic() > deadline:
            return
        time.sleep(BEAT_SECONDS / 8)


def _create(path: str, record: bytes) -> bool:
    def attempt(client: hdfs.Client, inner: str) -> bool:
        try:
            webhdfs.write_then_rename(client, inner, io.BytesIO(record), replace=False)
        except hdfs.HdfsError as error:
            if error.exception == "FileAlreadyExistsException":
                return False
            raise
        return True

    return call("write", path, attempt)


def _beat(run: str, turn: int, done: threading.Event) -> None:
    def stamp(moment: int) -> None:
        call(
            "write", _path(run, turn), lambda client, inner: client.set_times(inner, modification_time=moment)
        )

    while not done.wait(BEAT_SECONDS):
        with suppress(NocError):  # an outage is for the driver's own calls to report
            if max(_turns(run), default=turn) != turn:
                webhdfs.lost_runs.add(run)
                return
            stamp(time.time_ns() // 1_000_000)
    with suppress(NocError):
        if turn in _turns(run):
            stamp(RELEASED)


def _machine() -> str:
    """Equal only where process ids mean the same: containers and clones can share a host name."""
    parts = [socket.gethostname()]
    with suppress(OSError), open("/proc/sys/kernel/random/boot_id") as boot:
        parts += [boot.read().strip(), os.readlink("/proc/self/ns/pid")]
    return " ".join(parts)


def _is_running(pid: int) -> bool:
    try:
        with suppress(PermissionError):
            os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
