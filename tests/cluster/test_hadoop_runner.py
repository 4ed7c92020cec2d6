import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
from cluster import counting_job
from mrjob.util import to_lines

from mrjobs import hadoop
from noc_core.errors import NocError
from noc_core.storage import files

pytestmark = pytest.mark.cluster

TWO_ATTEMPTS = "-Dmapreduce.map.maxattempts=2"  # Hadoop prints why an attempt failed only if another follows


def count(run, lines, *extra, **options):
    for index, line in enumerate(lines):
        files.publish(f"{run}/in/{index}", f"{line}\n".encode())
    arguments = [f"{run}/in", f"--output-dir={run}/out", *extra]
    options = hadoop.HadoopOptions(**{"python_bin": sys.executable, **options})
    with hadoop.make_runner(counting_job.CountingJob, arguments, run, options) as runner:
        runner.run()
        return sorted(to_lines(runner.cat_output())), runner.counters()[0]


def applications(**query):
    page = requests.get(f"{os.environ['NOC_TEST_YARN']}/ws/v1/cluster/apps", query, timeout=30).json()
    return {app["id"]: app for app in (page["apps"] or {}).get("app", [])}


def start_driver(run):
    files.publish(f"{run}/in/0", b"sleep 300\n")
    earlier = applications()
    driver = subprocess.Popen([sys.executable, counting_job.__file__, "drive", run])
    while not (new := applications(states="RUNNING").keys() - earlier.keys()):
        assert driver.poll() is None
        time.sleep(0.2)
    return driver, new.pop()


def test_four_maps_and_two_reducers(hdfs_folder):
    lines, counters = count(hdfs_folder, "abab", reducers=2)
    assert lines == [b'"a"\t2\n', b'"b"\t2\n']
    assert counters["test"] == {"lines": 4}
    assert counters["Map-Reduce Framework"]["Shuffled Maps "] == 4 * 2
    assert files.list_folder(f"{hdfs_folder}/out") == ["_SUCCESS", "part-00000", "part-00001"]
    assert files.list_folder(f"{hdfs_folder}/.hadoop/jobs") == []


def test_a_tasks_own_message_reaches_the_driver(hdfs_folder):
    with pytest.raises(NocError, match=r"failed: Line 3 is broken"):
        count(hdfs_folder, ["refuse"], TWO_ATTEMPTS)


def test_an_interpreter_without_the_package_is_named(hdfs_folder):
    with pytest.raises(NocError, match=r"python.* on the nodes cannot import noc"):
        count(hdfs_folder, "a", TWO_ATTEMPTS, python_bin=f"{sys.executable} -S")


def test_an_interpreter_that_is_not_there_is_named(hdfs_folder):
    with pytest.raises(NocError, match="could not start /no/python"):
        count(hdfs_folder, "a", TWO_ATTEMPTS, python_bin="/no/python")


def test_tasks_run_from_a_packed_environment(hdfs_folder, tmp_path):
    archive = f"{tmp_path}/noc.tar.gz"
    script = Path(__file__).parents[2] / "scripts" / "pack_environment.py"
    bare_python = os.path.realpath(sys.executable)  # outside the virtual environment, so without noc
    subprocess.run([sys.executable, script, archive, f"--python={bare_python}"], check=True)
    lines, _ = count(hdfs_folder, ["locate"], python_bin=None, environment=archive)
    assert b"/packages/cython_ext/sweep." in lines[0]


def test_an_unknown_queue_is_named(hdfs_folder):
    with pytest.raises(NocError, match="unknown queue: nowhere"):
        count(hdfs_folder, "a", queue="nowhere")


def test_an_interrupt_kills_the_application(hdfs_folder):
    driver, application = start_driver(hdfs_folder)
    driver.send_signal(signal.SIGINT)
    driver.wait(120)
    assert applications()[application]["state"] == "KILLED"


def test_the_next_driver_kills_what_a_killed_one_left(hdfs_folder):
    driver, application = start_driver(hdfs_folder)
    driver.kill()
    driver.wait()
    assert applications()[application]["state"] == "RUNNING"
    hadoop.stop_abandoned(hdfs_folder)
    assert applications()[application]["state"] == "KILLED"
