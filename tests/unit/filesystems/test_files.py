import gzip
import os
import resource
import subprocess
import sys

import pytest

from noc_core.errors import NocError
from noc_core.filesystems import files


def test_publish_replaces_and_leaves_only_the_file(tmp_path):
    path = f"{tmp_path}/a/b.gz"
    files.publish(path, b"old")
    files.publish(path, gzip.compress(b"new"))
    with files.open_binary(path) as stream:
        assert gzip.GzipFile(fileobj=stream).read() == b"new"
    assert files.list_folder(f"{tmp_path}/a") == ["b.gz"]
    (tmp_path / "plain").touch()
    assert os.stat(path).st_mode == (tmp_path / "plain").stat().st_mode


def test_a_stream_is_published_from_its_start(tmp_path):
    with open(tmp_path / "source", "w+b") as stream:
        stream.write(b"whole")
        files.publish(f"{tmp_path}/copy", stream)
    assert files.read(f"{tmp_path}/copy") == b"whole"


def test_a_failed_write_keeps_the_old_content(tmp_path):
    path = f"{tmp_path}/file"
    files.publish(path, b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(NocError, match=r"Cannot write .*file"):
            files.publish(path, bytes(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert files.read(path) == b"old"
    assert files.list_folder(str(tmp_path)) == ["file"]


def test_missing_paths(tmp_path):
    path = f"{tmp_path}/missing"
    files.remove(path)
    assert (files.exists(path), files.is_folder(path), files.list_folder(path)) == (False, False, [])
    with pytest.raises(FileNotFoundError):
        files.read(path)


def test_remove_does_not_follow_a_link(tmp_path):
    files.publish(f"{tmp_path}/kept/file", b"")
    (tmp_path / "link").symlink_to(tmp_path / "kept")
    files.remove(f"{tmp_path}/link")
    assert files.exists(f"{tmp_path}/kept/file")


def test_local_use_loads_no_hdfs_client():
    code = "import sys, noc_core.storage.broadcast, noc_core.filesystems.lock; print('hdfs' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"False\n"
