"""Files of each released format. Never make these again: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest

VERSION_1 = Path(__file__).parent / "1"


@pytest.mark.parametrize("model", ["noc-buddy", "crf-bc"])
def test_a_model_opens_whole(noc, model):
    path, expected = VERSION_1 / f"{model}.noc", json.loads((VERSION_1 / f"{model}.json").read_text())
    assert noc("topics", path, "--json", "--top", 3)["topics"] == expected["topics"]
    scores = noc("evaluate", path, VERSION_1 / "corpus.txt", "--json")
    assert scores["npmi"] == pytest.approx(expected["npmi"])
    assert scores["perplexity"] == pytest.approx(expected["perplexity"], rel=0.02)  # the mixes are sampled


def test_a_run_goes_on(noc, tmp_path):
    run = shutil.copytree(VERSION_1 / "run", tmp_path / "run")
    before = (run / "metrics.jsonl").read_text()
    noc("train", VERSION_1 / "corpus.txt", "-o", run, "--model", "noc-buddy", "--shards", 2, "--sweeps", 30)
    after = (run / "metrics.jsonl").read_text()
    assert after.startswith(before) and '"sweeps": 30' in after and '"sweeps": 30' not in before
    assert sum(topic["tokens"] for topic in noc("topics", run, "--json")["topics"]) == 24 * 9
