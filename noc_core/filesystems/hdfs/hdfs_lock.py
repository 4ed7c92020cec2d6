"""Locks a run on HDFS, which has no locks that end with their process.

The newest of the files ``.lock-1``, ``.lock-2``, ... names the holder, who keeps changing its modification
time. Taking the lock is creating the next file, which only one contender can do. Times are compared only with
themselves, so clocks need not agree. A holder may be taken for dead when it is not, so safety does not rest
on the heartbeat: see `webhdfs.write_then_rename`.
"""

import io
import json
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import hdfs

from noc_core.filesystems import files, held_runs
from noc_core.filesystems.hdfs import webhdfs
from noc_core.filesystems.hdfs.hdfs_client import call
from noc_core.storage.layout import DRAFT

BEAT_SECONDS = 2.0
SILENCE_SECONDS = 45.0  # after which a holder counts as dead
LOOK_SECONDS = 0.25  # between a contender's looks at the lock
RELEASED = 1  # the modification time of a lock that was given up


@contextmanager
def hold(run: str, owner: str) -> Iterator[None]:
    webhdfs.check_replacing(run)
    turn = _take(run, owner)
    identity = webhdfs.status(_path(run, turn))["fileId"]

    def still_held() -> bool:
        # In a run that was deleted and begun again, another file has the same name.
        with suppress(FileNotFoundError):
            return _turns(run)[-1:] == [turn] and webhdfs.status(_path(run, turn))["fileId"] == identity
        return False

    done = threading.Event()
    beating = threading.Thread(target=_beat, args=(_path(run, turn), still_held, done), daemon=True)
    beating.start()
    try:
        with held_runs.holding(run, still_held):
            yield
    finally:
        done.set()
        # If HDFS is gone the lock expires by itself, and waiting would only delay the real error.
        beating.join(timeout=5)


def _path(run: str, turn: int) -> str:
    return f"{run}/.lock-{turn}"


def _turns(run: str) -> list[int]:
    matches = (re.fullmatch(r"\.lock-(\d+)", name) for name in files.list_folder(run))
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
                drafts = [f"{run}/{name}" for name in files.list_folder(run) if re.fullmatch(DRAFT, name)]
                for path in (*drafts, *(_path(run, turn) for turn in older)):
                    webhdfs.remove(path)
                return newest


def _outlast(run: str, turn: int) -> None:
    """Returns once the holder is known to be gone, and raises at its first sign of life."""
    path = _path(run, turn)
    first = webhdfs.status(path)["modificationTime"]
    holder = json.loads(webhdfs.read(path))
    # Looks are counted, not seconds: while HDFS is away, the holder cannot show itself.
    for _ in range(round(SILENCE_SECONDS / LOOK_SECONDS)):
        if (latest := webhdfs.status(path)["modificationTime"]) == RELEASED:
            return
        if holder["machine"] == _machine() and not _is_running(holder["pid"]):
            return
        if latest != first:
            raise held_runs.refusal(run, holder["owner"])
        time.sleep(LOOK_SECONDS)


def _create(path: str, record: bytes) -> bool:
    def attempt(client: hdfs.Client, _: str) -> bool:
        try:
            webhdfs.write_then_rename(client, path, io.BytesIO(record), replace=False)
        except hdfs.HdfsError as error:
            if error.exception == "FileAlreadyExistsException":
                return False
            raise
        return True

    return call("write", path, attempt)


def _beat(path: str, still_held: Callable[[], bool], done: threading.Event) -> None:
    def stamp(moment: int) -> None:
        with suppress(Exception):  # a fault is for the driver's own calls to report, and may pass
            if still_held():
                call("write", path, lambda client, inner: client.set_times(inner, modification_time=moment))

    while not done.wait(BEAT_SECONDS):
        stamp(time.time_ns() // 1_000_000)
    stamp(RELEASED)


def _machine() -> str:
    """Names the space in which process ids mean the same, as containers can share a host name."""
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
