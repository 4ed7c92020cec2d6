import os
import uuid

import pytest

from noc_core.storage import files


@pytest.fixture
def hdfs_folder():
    """A fresh path on the test cluster's HDFS."""
    if "NOC_TEST_HDFS" not in os.environ:
        pytest.fail("Start the test cluster: python scripts/cluster.py up && . .cluster/env")
    folder = f"{os.environ['NOC_TEST_HDFS']}/tests/{uuid.uuid4().hex}"
    yield folder
    files.remove(folder)
