import sys

import pytest

from noc_core.storage import files
from noc_core.training import infer_phase

pytestmark = pytest.mark.cluster


def test_hadoop_tags_as_inline_does(noc, small_run, small_corpus, hdfs_folder, monkeypatch):
    monkeypatch.setattr(infer_phase, "PART_DOCUMENTS", 100)  # two tasks
    corpus, output = (files.join(hdfs_folder, name) for name in ("corpus.jsonl", "tagged.jsonl"))
    files.publish(corpus, small_corpus.read_bytes())
    noc("infer", small_run, corpus, "-o", output, "--runner", "hadoop", "--python-bin", sys.executable)
    assert files.read(output) == noc("infer", small_run, corpus).stdout_bytes
    assert files.read(output).count(b'"status": "ok"') == 150
    assert files.list_folder(hdfs_folder) == ["corpus.jsonl", "tagged.jsonl"]
