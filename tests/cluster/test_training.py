"""Training on Hadoop gives the inline model, whatever goes wrong. Jobs are slow, so faults share a run."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests
from cluster import faulty_node
from planted import planted_documents
from pymemcache.client.base import Client
from pymemcache.exceptions import MemcacheServerError

from noc_core.storage import files

pytestmark = pytest.mark.cluster

CHECKOUT = Path(__file__).parents[2]
SETTINGS = ["--shards", "4", "--sweeps", "10", "--seed", "3"]
WITH_MERGE_TOPIC = ["--sweeps-per-job=5", "--merge-every=5"]
OWN_PYTHON = ["--python-bin", sys.executable]
ONE_MAP_TASK = [*OWN_PYTHON, "--workers", "4"]


def applications():
    page = requests.get(f"{os.environ['NOC_TEST_YARN']}/ws/v1/cluster/apps", timeout=30).json()
    return {app["id"]: app["state"] for app in (page["apps"] or {}).get("app", [])}


def script(name, *arguments):
    subprocess.run([sys.executable, "-m", f"scripts.{name}", *arguments], cwd=CHECKOUT, check=True)


class Training:
    """Raw text in four files on HDFS, and drivers that train on it."""

    def __init__(self, folder):
        self.corpus, self.run = f"{folder}/corpus", f"{folder}/run"
        letters = str.maketrans("0123456789", "acdefghijk")
        texts = [
            ". ".join(map(" ".join, document["tokens"])).translate(letters)
            for document in planted_documents(3, 2, 200, length=30)
        ]
        for part in range(4):
            files.publish(f"{self.corpus}/{part}.txt", "\r\n".join(texts[part::4]).encode())

    @contextmanager
    def driver(self, *options):
        self._earlier = applications()
        command = [sys.executable, "-m", "noc_core", "train", self.corpus, "-o", self.run, *SETTINGS]
        with subprocess.Popen(
            [*command, "--runner=hadoop", *options], stderr=subprocess.PIPE, text=True
        ) as self._driver:
            try:
                yield self._driver
            finally:
                self._driver.kill()

    def wait_for_job(self, number):
        """Returns the id of the driver's job of that number, once it runs."""
        while True:
            started = [
                name
                for name, state in sorted(applications().items())
                if name not in self._earlier and state in ("RUNNING", "FINISHED")
            ]
            if len(started) >= number:
                return started[number - 1]
            assert self._driver.poll() is None, self._driver.stderr.read()
            time.sleep(0.2)

    def wait_for_exit(self, code):
        message = self._driver.communicate(timeout=900)[1]
        assert self._driver.returncode == code and "Traceback" not in message, message
        return message

    def jobs(self):
        return {
            line["job"]: line
            for line in map(json.loads, files.read(f"{self.run}/metrics.jsonl").splitlines())
        }


@pytest.fixture
def training(hdfs_folder):
    return Training(hdfs_folder)


@pytest.fixture
def inline_model(noc, training, tmp_path):
    noc("train", training.corpus, "-o", tmp_path / "inline", *SETTINGS, "--workers", 1)
    return (tmp_path / "inline/model.noc").read_bytes()


def test_bare_nodes_give_the_inline_model_and_a_second_driver_is_refused(noc, training, tmp_path):
    noc("train", training.corpus, "-o", tmp_path / "inline", *SETTINGS, *WITH_MERGE_TOPIC, "--workers", 1)
    archive = f"{tmp_path}/noc.tar.gz"
    # Outside the virtual environment, so that tasks have nothing but the archive.
    script("pack_environment", archive, f"--python={os.path.realpath(sys.executable)}")
    cache = os.environ["NOC_TEST_MEMCACHED"]
    with training.driver(
        "--archive", archive, "--reducers=2", "--memcached", cache, *WITH_MERGE_TOPIC
    ) as driver:
        training.wait_for_job(1)
        second = noc("train", training.corpus, "-o", training.run, "--runner=hadoop", exit_code=4)
        assert f"process {driver.pid}" in second.stderr
        training.wait_for_exit(0)
    assert files.read(f"{training.run}/model.noc") == (tmp_path / "inline/model.noc").read_bytes()
    jobs = training.jobs()
    assert list(jobs) == ["vocabulary", "shards", "outline", "start", "sweep", "merge_topics", "coherence"]
    for job in jobs.values():
        assert job["map_attempts"] >= 4 and job["reduce_attempts"] >= 2
        assert job["cache_hits"] >= 4 and "cache_misses" not in job
    assert len(files.list_folder(f"{training.run}/noc-work")) == 2  # the corpus and the last step


def test_failed_slow_and_duplicate_attempts_and_a_failing_cache(
    training, inline_model, start_memcached, tmp_path
):
    server, cache = start_memcached()
    events = tmp_path / "events"
    events.mkdir()
    with training.driver(
        f"--python-bin={sys.executable} {faulty_node.__file__} {events} {server.pid}",
        f"--memcached={cache}",
        "--reducers=2",
        f"--jobconf=mapreduce.task.timeout={faulty_node.TASK_TIMEOUT_SECONDS}000",
        "--jobconf=mapreduce.task.timeout.check-interval-ms=500",
        "--jobconf=mapreduce.job.speculative.retry-after-speculate=1000",
        "--jobconf=mapreduce.reduce.speculative=false",
    ):
        training.wait_for_exit(0)
    assert files.read(f"{training.run}/model.noc") == inline_model
    assert sorted(event.name for event in events.iterdir()) == [
        "duplicate ran",
        "straggler outlived the time-out",
        "sweep m0 attempt 0 wrote its output",
        "sweep r0 attempt 0 wrote its output",
    ]
    jobs = training.jobs()
    assert jobs["sweep"]["failed_reduce_attempts"] >= 2  # one by its exit code, and one timed out
    assert "cache_misses" not in jobs["vocabulary"]
    assert jobs["shards"]["cache_misses"] >= 4  # flushed
    assert "cache_hits" not in jobs["coherence"] and jobs["coherence"]["cache_write_failures"]  # killed


def fill(cache):
    """Memcached keeps room for each size of value, so every size must be used up."""
    client = Client(cache, default_noreply=False)
    for size in (int(400 * 1.1**step) for step in range(82)):
        with suppress(MemcacheServerError):
            for number in range(10**6):
                client.set(f"{size}-{number}", bytes(size))


def test_a_driver_stopped_and_killed_with_too_small_a_cache(training, inline_model, start_memcached):
    cache = start_memcached("-m2", "--disable-evictions")[1]
    fill(cache)
    options = [*ONE_MAP_TASK, f"--memcached={cache}"]
    with training.driver(*options) as driver:
        application = training.wait_for_job(1)
        driver.terminate()
        training.wait_for_exit(1)
    assert applications()[application] == "KILLED"

    moments = random.Random(0)
    for job in (3, 1, 2):
        with training.driver(*options) as driver:
            training.wait_for_job(job)
            time.sleep(moments.uniform(0, 5))
            driver.kill()
            training.wait_for_exit(-signal.SIGKILL)
    with training.driver(*options):
        training.wait_for_exit(0)
    assert files.read(f"{training.run}/model.noc") == inline_model
    assert training.jobs()["sweep"]["cache_write_failures"] and training.jobs()["sweep"]["cache_misses"]


def test_the_next_driver_kills_the_job_that_a_killed_one_left(training):
    with training.driver("--python-bin=/bin/sh -c 'sleep 300'", "--workers=4"):
        application = training.wait_for_job(1)
    assert applications()[application] == "RUNNING"
    with training.driver(*ONE_MAP_TASK, "--queue=nowhere"):
        assert "unknown queue: nowhere" in training.wait_for_exit(1)
    assert applications()[application] == "KILLED"


def test_a_full_hdfs_and_a_dead_namenode_leave_a_run_that_resumes(training, inline_model):
    admin = ["hadoop", "org.apache.hadoop.hdfs.tools.DFSAdmin"]
    options = [*ONE_MAP_TASK, "--jobconf=mapreduce.map.maxattempts=2,mapreduce.reduce.maxattempts=2"]
    with training.driver(*options):
        training.wait_for_job(3)
        subprocess.run([*admin, "-setSpaceQuota", "1k", training.run], check=True)
        assert "Free some space or raise the quota" in training.wait_for_exit(1)
    subprocess.run([*admin, "-clrSpaceQuota", training.run], check=True)

    with training.driver(*options):
        training.wait_for_job(1)
        script("cluster", "kill", "namenode")
        try:
            assert "no answer from WebHDFS" in training.wait_for_exit(1)
        finally:
            script("cluster", "revive", "namenode")

    with training.driver(*options):
        assert "sweeps done" in training.wait_for_exit(0)
    assert files.read(f"{training.run}/model.noc") == inline_model


def test_nodes_without_the_package_are_named_before_any_work(training):
    with training.driver(f"--python-bin={sys.executable} -S", "--workers=4"):
        message = training.wait_for_exit(2)
    assert f"{sys.executable} (Python" in message
    assert "noc is missing" in message and "numpy is missing" in message
    assert not files.exists(f"{training.run}/noc-work")


def test_doctor_passes_a_sound_cluster(noc, training):
    options = ["--runner=hadoop", *OWN_PYTHON, "--memcached", os.environ["NOC_TEST_MEMCACHED"]]
    lines = noc("doctor", training.corpus, "-o", training.run, *options).stdout.splitlines()
    assert [line.partition(":")[0].split() for line in lines] == [
        ["ok", name] for name in ("input", "memcached", "storage", "yarn", "tasks")
    ]
    assert files.list_folder(os.path.dirname(training.run)) == ["corpus"]


def test_doctor_names_an_interpreter_that_is_not_there(noc, hdfs_folder):
    options = ["--runner=hadoop", "--python-bin=/no/python", "--jobconf=mapreduce.map.maxattempts=2"]
    assert "could not start /no/python" in noc("doctor", *options, exit_code=1).stdout
