import sys

import pytest
from planted import planted_documents, write_documents

from noc_core.storage import files
from noc_core.storage.model_file import model_path

pytestmark = pytest.mark.cluster


def test_a_warm_retrain_on_hadoop_equals_one_on_local_disk(noc, hdfs_folder, tmp_path):
    documents = list(planted_documents(3, 2, 300, length=30))
    corpus, store = f"{hdfs_folder}/corpus.jsonl", f"{hdfs_folder}/store"
    options = "--shards", 1, "--sweeps", 5
    for size, runner in [(200, "inline"), (300, "hadoop")]:
        local = write_documents(tmp_path / "corpus.jsonl", documents[:size])
        files.publish(corpus, local.read_bytes())
        noc("retrain", tmp_path / "store", local, *options)
        noc("retrain", store, corpus, *options, "--runner", runner, "--python-bin", sys.executable)
    assert [entry["start"] for entry in noc("versions", store, "--json")["versions"]] == ["cold", "warm"]
    assert files.read(model_path(store)) == files.read(model_path(str(tmp_path / "store")))

    noc("rollback", store)
    noc("retrain", store, corpus, *options)
    assert noc("versions", store, "--json")["current"] == 1
    assert noc("topics", store, "--json") == noc("topics", tmp_path / "store/versions/000001", "--json")
