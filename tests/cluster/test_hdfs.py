import gzip
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from lock_holder import other_driver

from noc_core.errors import LockedError, NocError
from noc_core.filesystems import files, held_runs
from noc_core.filesystems.hdfs import hdfs_client, hdfs_lock, webhdfs
from noc_core.filesystems.lock import hold

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize("name", ["plain", "été #1 + 50%?.gz"])
def test_publish_replaces_and_leaves_only_the_file(hdfs_folder, name):
    path, data = f"{hdfs_folder}/{name}", os.urandom(3_000_000)
    files.publish(path, b"")
    assert files.read(path) == b""
    files.publish(path, gzip.compress(data))
    with files.open_binary(path) as stream:
        assert gzip.GzipFile(fileobj=stream).read() == data
    assert files.list_folder(hdfs_folder) == [name]
    assert files.size(path) == len(files.read(path))


def test_missing_paths(hdfs_folder):
    files.publish(f"{hdfs_folder}/file", b"x")
    for path in (f"{hdfs_folder}/missing", f"{hdfs_folder}/file/below"):
        assert (files.exists(path), files.is_folder(path), files.list_folder(path)) == (False, False, [])
        for reader in (files.read, files.open_binary):
            with pytest.raises(FileNotFoundError):
                reader(path)


def test_a_read_goes_on_after_its_connection_drops(hdfs_folder):
    data = os.urandom(5_000_000)
    files.publish(f"{hdfs_folder}/file", data)
    with files.open_binary(f"{hdfs_folder}/file") as stream:
        start = stream.read(10)
        stream.raw._response.raw.close()
        assert start + stream.read() == data


def test_a_full_quota_keeps_the_old_content(hdfs_folder):
    path = f"{hdfs_folder}/file"
    files.publish(path, b"old")
    admin = ["hadoop", "org.apache.hadoop.hdfs.tools.DFSAdmin"]
    subprocess.run([*admin, "-setSpaceQuota", "1k", hdfs_folder], check=True)
    with pytest.raises(NocError, match="raise the quota"):
        files.publish(path, bytes(5_000_000))
    assert files.read(path) == b"old"
    assert files.list_folder(hdfs_folder) == ["file"]


def test_a_denied_write_names_the_remedy(hdfs_folder, monkeypatch):
    files.publish(f"{hdfs_folder}/file", b"")
    with monkeypatch.context() as patch, pytest.raises(NocError, match="HADOOP_USER_NAME"):
        patch.setenv("HADOOP_USER_NAME", "stranger")
        files.publish(f"{hdfs_folder}/file", b"")


def test_an_unreachable_namenode_is_not_a_missing_file(hdfs_folder, closed_port, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(NocError, match=f"no answer .* {closed_port}"):
        patch.setattr(hdfs_client, "PATIENCE_SECONDS", 0)
        patch.setenv("NOC_WEBHDFS", closed_port)
        files.exists(hdfs_folder)


def test_the_second_namenode_of_a_list_is_used(hdfs_folder, closed_port, monkeypatch):
    monkeypatch.setenv("NOC_WEBHDFS", f"{closed_port};{webhdfs.task_environment(hdfs_folder)['NOC_WEBHDFS']}")
    files.publish(f"{hdfs_folder}/file", b"x")
    assert files.read(f"{hdfs_folder}/file") == b"x"


def test_a_live_driver_blocks_and_a_killed_one_does_not(hdfs_folder):
    run = hdfs_folder
    with other_driver(run) as driver, pytest.raises(LockedError, match=f"process {driver.pid} "), hold(run):
        pass
    for turn in (2, 3):
        with hold(run):
            assert files.list_folder(run) == [f".lock-{turn}"]


def test_a_silent_driver_is_replaced_and_may_not_write_on_waking(hdfs_folder, monkeypatch):
    monkeypatch.setattr(hdfs_lock, "SILENCE_SECONDS", 1)
    with other_driver(hdfs_folder) as driver:
        driver.send_signal(signal.SIGSTOP)
        with hold(hdfs_folder):
            driver.send_signal(signal.SIGCONT)
            assert "took over" in driver.communicate("\n", timeout=60)[1]
    assert not files.exists(f"{hdfs_folder}/late")


@pytest.mark.parametrize("lost", [".lock-1", ""])
def test_a_driver_whose_lock_or_run_is_deleted_changes_nothing(hdfs_folder, lost):
    with other_driver(hdfs_folder) as driver:
        files.remove(f"{hdfs_folder}/{lost}")
        with hold(hdfs_folder):  # under the same name
            assert "lost its lock" in driver.communicate("\n", timeout=60)[1]
            assert files.list_folder(hdfs_folder) == [".lock-1"]


def test_a_driver_that_stalls_just_before_its_rename_publishes_nothing(hdfs_folder, monkeypatch):
    path, confirm = f"{hdfs_folder}/inner/model", held_runs.confirm

    def stall(uri):
        confirm(uri)
        monkeypatch.setattr(held_runs, "confirm", confirm)
        webhdfs.call("write", uri, release)
        with other_driver(hdfs_folder):
            pass

    def release(client, _):
        client.set_times(hdfs_client.split(f"{hdfs_folder}/.lock-1")[1], modification_time=hdfs_lock.RELEASED)

    monkeypatch.setattr(hdfs_lock, "BEAT_SECONDS", 600)
    with hold(hdfs_folder):
        files.publish(path, b"old")
        monkeypatch.setattr(held_runs, "confirm", stall)
        with pytest.raises(LockedError, match="lost its lock"):
            files.publish(path, b"stale")
    assert files.read(path) == b"old"


def test_the_heartbeat_outlives_any_error(hdfs_folder, monkeypatch):
    monkeypatch.setattr(hdfs_lock, "BEAT_SECONDS", 0.05)
    with hold(hdfs_folder):
        with monkeypatch.context() as patch:
            patch.setattr(hdfs_lock, "call", None)
            time.sleep(1)
        with pytest.raises(LockedError), hold(hdfs_folder):
            pass


def test_httpfs_is_read_but_never_trusted_with_a_store(noc, small_corpus, hdfs_folder, monkeypatch):
    corpus, store = f"{hdfs_folder}/corpus.jsonl", f"{hdfs_folder}/store"
    files.publish(corpus, small_corpus.read_bytes())
    monkeypatch.setenv("NOC_WEBHDFS", os.environ["NOC_TEST_HTTPFS"])
    assert files.read(corpus) == small_corpus.read_bytes()
    with pytest.raises(NocError, match="HttpFS"):
        files.publish(corpus, b"lost")
    assert "HttpFS" in noc("retrain", store, corpus, exit_code=2).stderr
    assert "HttpFS" in noc("doctor", corpus, "-o", store, exit_code=1).stdout
    assert files.list_folder(store) == []
    assert files.list_folder(hdfs_folder) == ["corpus.jsonl", "store"]


def test_one_of_several_simultaneous_drivers_wins(hdfs_folder):
    all_decided = threading.Barrier(4, timeout=60)

    def contend(_):
        try:
            with hold(hdfs_folder):
                all_decided.wait()
                return True
        except LockedError:
            all_decided.wait()
            return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(contend, range(4))) == 1
