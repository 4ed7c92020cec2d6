"""Each model goes through the same commands, with each runner."""

import json

import pytest

from noc_core.models.kinds import MODEL_KINDS


@pytest.mark.parametrize("runner", ["inline", pytest.param("local", marks=pytest.mark.thorough)])
@pytest.mark.parametrize("model", MODEL_KINDS)
def test_a_model_trains_resumes_tags_and_is_scored(noc, small_corpus, tmp_path, model, runner):
    train = "train", small_corpus, "--model", model, "--topics", 9, "--sweeps-per-job", 5, "--workers", 1
    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    noc(*train, "-o", whole, "--sweeps", 10)
    noc(*train, "-o", resumed, "--sweeps", 5)
    noc(*train, "-o", resumed, "--sweeps", 10, "--runner", runner)
    assert (resumed / "model.noc").read_bytes() == (whole / "model.noc").read_bytes()

    noc("infer", resumed, small_corpus, "-o", tmp_path / "tags.jsonl", "--runner", runner)
    tags = (tmp_path / "tags.jsonl").read_text()
    assert tags == noc("infer", whole, small_corpus).stdout
    assert sum(bool(json.loads(line)["topics"]) for line in tags.splitlines()) == 150

    words = json.loads((whole / "metrics.jsonl").read_text().splitlines()[0])["words"]
    assert noc("evaluate", resumed, small_corpus, "--json")["perplexity"] < words / 2
