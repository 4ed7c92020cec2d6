"""Faults of the machine under the inline and local runners."""

import os
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest


def train(corpus, run, *options):
    return [sys.executable, "-m", "noc_core", "train", corpus, "-o", run, "--sweeps=2", *options]


@pytest.mark.thorough
@pytest.mark.parametrize("runner", ["inline", "local"])
def test_a_disk_that_takes_no_more_gives_one_message_and_a_run_that_resumes(
    noc, small_corpus, tmp_path, runner
):
    stopped = subprocess.run(
        train(small_corpus, tmp_path / "run", f"--runner={runner}"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (25_000, 25_000)),
        capture_output=True,
        text=True,
    )
    assert stopped.returncode == 1 and "Traceback" not in stopped.stderr
    assert f"Cannot write {tmp_path}/run/" in stopped.stderr
    for name in ("run", "unhindered"):
        noc("train", small_corpus, "-o", tmp_path / name, "--sweeps=2")
    assert (tmp_path / "run/model.noc").read_bytes() == (tmp_path / "unhindered/model.noc").read_bytes()


@pytest.mark.thorough
@pytest.mark.parametrize("thread", [0, -1], ids=["main thread", "another thread"])
def test_a_stopped_local_driver_leaves_no_task_running(small_corpus, tmp_path, thread):
    with subprocess.Popen(train(small_corpus, tmp_path, "--runner=local"), stderr=subprocess.PIPE) as driver:
        while not (tasks := [task for task in psutil.Process(driver.pid).children() if is_mapper(task)]):
            time.sleep(0.01)
        tasks[0].suspend()  # as if it had hours to go
        # Linux may give a signal to any thread, and prefers the one that it was sent to.
        os.kill(psutil.Process(driver.pid).threads()[thread].id, signal.SIGTERM)
        try:
            assert b"Traceback" not in driver.communicate(timeout=60)[1]
        except subprocess.TimeoutExpired:
            tasks[0].kill()
            raise
    assert not tasks[0].is_running()


def is_mapper(process):
    try:
        return "--mapper" in process.cmdline()
    except psutil.NoSuchProcess:
        return False
