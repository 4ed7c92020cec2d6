"""Each model goes through the same commands."""

import json

import numpy as np
import pytest

from noc_core.jobs import summary_phase, sweep_phases
from noc_core.model.kinds import MODEL_KINDS


@pytest.mark.parametrize(
    ("model", "runner"),
    [
        pytest.param(model, "inline", marks=[] if model in ("noc", "crf-bc") else pytest.mark.thorough)
        for model in MODEL_KINDS
    ]
    # Between them, these send every kind of block from one process to another.
    + [
        pytest.param(model, "local", marks=pytest.mark.thorough)
        for model in ("noc-buddy", "crf-bc", "tng", "ntseg")
    ],
)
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


def test_an_untied_models_linked_words_keep_their_own_topics(noc, small_corpus, tmp_path, monkeypatch):
    """Through a warm start; and a phrase is then made only of words that share a topic."""
    dealt, counted = [], []

    def follow(*arguments, follow=sweep_phases.follow_proposal):
        dealt.append(follow(*arguments))
        return dealt[-1]

    def count(tokens, terms, links, topics, *rest, count=summary_phase.count_stretches):
        counted.append(np.diff(topics)[links[1:]])
        return count(tokens, terms, links, topics, *rest)

    retrain = "retrain", tmp_path / "store", small_corpus, "--model", "btm", "--sweeps", 10, "--force"
    noc(*retrain)
    monkeypatch.setattr(sweep_phases, "follow_proposal", follow)
    monkeypatch.setattr(summary_phase, "count_stretches", count)
    noc(*retrain, "--seed", 1)
    assert dealt and all(np.diff(each.topics)[each.links[1:] > 0].any() for each in dealt)
    assert counted and not np.concatenate(counted).any()
