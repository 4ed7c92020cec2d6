"""One training run under Kerberos and HTTPS, on nodes without noc, which loses a NameNode and a node.

Both stay dead, so this runs last, and once for each start of the cluster.
"""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cluster.drivers import CHECKOUT, script

from noc_core.filesystems import files
from noc_core.filesystems.hdfs import hdfs_client, webhdfs

pytestmark = pytest.mark.secure_cluster

WITH_MERGE_TOPIC = ["--sweeps=2", "--sweeps-per-job=1", "--merge-every=1"]
MAP_TASKS = 4  # more than one node has room for


def waiting_tasks(gate, driver):
    """Their containers' folders, once all have started."""
    while len(folders := gate.read_text().splitlines()) < MAP_TASKS:
        assert driver.poll() is None, driver.stderr.read()
        time.sleep(0.2)
    return [Path(folder) for folder in folders]


def modes(path):
    yield webhdfs.status(path)["permission"]
    for name in files.list_folder(path) if files.is_folder(path) else ():
        yield from modes(f"{path}/{name}")


def test_the_run_goes_on_and_gives_the_inline_model(noc, training, inline_model, bare_nodes, tmp_path):
    gates = tmp_path / "gates"
    gates.mkdir()
    for job in ("shards", "sweep"):
        (gates / job).touch()
    gate = shutil.copy(Path(__file__).with_name("gate.sh"), tmp_path)
    options = [*bare_nodes, f"--python-bin=/bin/sh {gate} {gates} {CHECKOUT} environment/bin/python"]
    options += ["--reducers=2", f"--memcached={os.environ['NOC_TEST_MEMCACHED']}", *WITH_MERGE_TOPIC]
    options += ["--jobconf=mapreduce.map.speculative=false"]
    with training.driver(*options) as driver, ThreadPoolExecutor() as pool:
        waiting_tasks(gates / "shards", driver)
        script("cluster", "kill", "namenode2")
        (gates / "shards").unlink()
        reading = pool.submit(files.read, f"{training.corpus}/0.txt")
        time.sleep(hdfs_client.PATIENCE_SECONDS + 5)  # longer than a lone NameNode is waited for
        script("cluster", "promote", "namenode")
        assert reading.result() == training.files["0.txt"]

        containers = waiting_tasks(gates / "sweep", driver)
        second = noc("train", training.corpus, "-o", training.run, "--runner=hadoop", exit_code=4)
        assert f"process {driver.pid}" in second.stderr  # its lock outlived the NameNode
        # The worse of the two to lose: it also runs the job's application master.
        (master,) = {path for folder in containers for path in folder.parent.glob("container_*_01_000001")}
        node = master.relative_to(CHECKOUT / ".cluster/data").parts[0]
        script("cluster", "kill", node)
        (gates / "sweep").unlink()
        training.wait_for_exit(0)

    assert files.read(f"{training.run}/model.noc") == inline_model(*WITH_MERGE_TOPIC)
    jobs = training.jobs()
    assert list(jobs) == ["vocabulary", "shards", "outline", "start", "sweep", "summary"]
    assert "failed_map_attempts" not in jobs["shards"]  # its tasks waited for the standby
    for job in jobs.values():
        assert job["map_attempts"] >= MAP_TASKS and job["reduce_attempts"] >= 2
        assert job["cache_hits"] >= 4 and "cache_misses" not in job
    assert len(files.list_folder(f"{training.run}/noc-work")) == 2  # the corpus and the last step
    assert set(modes(training.run)) == {"600", "700"}  # by the site's umask, in tasks too
