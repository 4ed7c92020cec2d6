"""What conf/test-cluster/secure.xml sets, and other ways in which a site differs from Hadoop's defaults."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mrjobs.phase_job import RecordProtocol
from mrjobs.runners.hadoop_files import WebFilesystem
from noc_core.errors import NocError
from noc_core.filesystems import files
from noc_core.filesystems.hdfs import hdfs_client, webhdfs
from noc_core.jobs.phases import Record

pytestmark = pytest.mark.secure_cluster


def test_doctor_passes_with_compressed_output_and_a_jar_elsewhere(
    noc, training, bare_nodes, tmp_path, monkeypatch
):
    home, opened, open_binary = Path(os.environ["HADOOP_HOME"]), [], files.open_binary
    (tmp_path / "bin").mkdir()
    for name in ("hadoop", "yarn"):
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\nexec {home}/bin/{name} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("HADOOP_HOME", str(tmp_path))
    monkeypatch.setattr(files, "open_binary", lambda path: opened.append(path) or open_binary(path))
    command = ["doctor", training.corpus, "-o", training.run, *bare_nodes]
    command += ["--memcached", os.environ["NOC_TEST_MEMCACHED"]]
    assert "Set HADOOP_MAPRED_HOME" in noc(*command, exit_code=1).stdout

    monkeypatch.setenv("HADOOP_MAPRED_HOME", str(home / "lib"))
    lines = noc(*command).stdout.splitlines()
    assert [line.partition(":")[0].split() for line in lines] == [
        ["ok", name] for name in ("input", "memcached", "storage", "lock", "permissions", "yarn", "tasks")
    ]
    assert "-rw------- analyst:" in lines[4]
    assert any(path.endswith("/part-00000.gz") for path in opened)
    assert files.list_folder(os.path.dirname(training.run)) == ["corpus"]


def test_output_in_another_codec_is_named(hdfs_folder):
    files.publish(f"{hdfs_folder}/part-00000.snappy", b"")
    with pytest.raises(NocError, match=r"forces job output into \.snappy"):
        list(WebFilesystem().cat(f"{hdfs_folder}/part-00000.snappy"))


def test_a_container_killed_for_memory_and_its_logs(noc, hdfs_folder, tmp_path):
    (tmp_path / "greedy.py").write_text(
        "import sys, time\nprint('taking it all', file=sys.stderr, flush=True)\n"
        "taken = b'x' * (1500 << 20)\ntime.sleep(120)\n"
    )
    options = ["--runner=hadoop", f"--python-bin={os.path.realpath(sys.executable)} {tmp_path}/greedy.py"]
    options += ["--container-memory=1536", "--jobconf=mapreduce.map.maxattempts=2"]
    report = noc("doctor", *options, exit_code=1).stdout
    assert "a task outgrew its container. Raise --container-memory" in report
    advice = re.search(r"`(yarn logs .*?)`", report)[1].split()
    deadline = time.monotonic() + 120
    while b"taking it all" not in subprocess.run(advice, capture_output=True).stdout:
        assert time.monotonic() < deadline


def test_each_of_many_reducers_gets_a_key():
    lines = [RecordProtocol("").write(f"seating-{number}", Record("", "", b"")) for number in range(64)]
    keys = b"\n".join(line.split(b"\t")[0] for line in lines)
    jars = f"{os.environ['HADOOP_HOME']}/lib/*"
    command = ["java", "-cp", jars, Path(__file__).with_name("Partitions.java"), "64"]
    assert list(map(int, subprocess.check_output(command, input=keys).split())) == list(range(64))


def test_the_home_folder_is_the_principals(hdfs_folder):
    assert hdfs_client.home(hdfs_folder) == "hdfs://company/user/analyst"


def test_a_default_acl_takes_the_umasks_place(hdfs_folder):
    path = f"{hdfs_folder}/private/file"
    files.publish(path, b"")
    assert [webhdfs.status(name)["permission"] for name in (os.path.dirname(path), path)] == ["700", "600"]
    share = "default:group:readers:r-x"
    hdfs_client.call("write", hdfs_folder, lambda client, inner: client.set_acl(inner, share, clear=False))
    files.publish(f"{hdfs_folder}/shared/file", b"")
    assert webhdfs.status(f"{hdfs_folder}/shared/file")["permission"] == "640"


def test_an_unknown_ca_is_named(hdfs_folder, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(NocError, match=r"not trusted.*REQUESTS_CA_BUNDLE"):
        patch.delenv("REQUESTS_CA_BUNDLE")
        patch.delenv("CURL_CA_BUNDLE", raising=False)
        patch.setattr(hdfs_client, "SESSION_SECONDS", 0)
        files.exists(hdfs_folder)


def test_a_proxy_in_the_way_is_named(hdfs_folder, closed_port, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(hdfs_client, "FAILOVER_SECONDS", 0)
        patch.setenv("https_proxy", closed_port)
        patch.setenv("no_proxy", "elsewhere")
        with pytest.raises(NocError, match=r"the proxy in https_proxy .* no_proxy"):
            files.exists(hdfs_folder)
        patch.setenv("no_proxy", "localhost")
        assert not files.exists(hdfs_folder)
