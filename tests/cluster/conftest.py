import getpass
import os
import socket
import subprocess
import time
import uuid

import pytest

from noc_core.storage import files


@pytest.fixture
def hdfs_folder():
    """A fresh path on the test cluster's HDFS."""
    if "NOC_TEST_HDFS" not in os.environ:
        pytest.fail("Start the test cluster: make cluster-up && . .cluster/env")
    folder = f"{os.environ['NOC_TEST_HDFS']}/tests/{uuid.uuid4().hex}"
    yield folder
    files.remove(folder)


@pytest.fixture
def start_memcached():
    servers = []

    def start(*options):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            host, port = probe.getsockname()
        server = subprocess.Popen(["memcached", f"--listen={host}:{port}", "-u", getpass.getuser(), *options])
        servers.append(server)
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex((host, port)) == 0:
                    return server, f"{host}:{port}"
            time.sleep(0.02)
        pytest.fail("memcached did not start")

    yield start
    for server in servers:
        server.kill()
        server.wait()
