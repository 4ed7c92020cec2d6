"""One seed gives one model, byte for byte, however the jobs are run."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest
from kernels import spell
from reference.recount import recount
from tiers import mostly_thorough

from mrjobs.runners.launch import JobLauncher
from noc_core.corpus.shard import Shard
from noc_core.model.kinds import MODEL_KINDS
from noc_core.model.model_file import read_model
from noc_core.model.settings import Settings
from noc_core.sampling.sampler import Assignments
from noc_core.sampling.shared_counts import SharedCounts
from noc_core.training.run import Corpus, RunFolder

OPTIONS = ["--shards", "3", "--seed", "5", "--sweeps", "20"]


def command(corpus, run, *options):
    return [sys.executable, "-m", "noc_core", "train", corpus, "-o", run, *OPTIONS, *options]


@pytest.fixture(scope="module")
def expected(noc, small_corpus, tmp_path_factory):
    run = tmp_path_factory.mktemp("expected")
    noc("train", small_corpus, "-o", run, *OPTIONS, "--workers", 1)
    assert (run / "metrics.jsonl").read_text().count('"leaves"') > 1  # a MergeTopic phase has run
    return (run / "model.noc").read_bytes()


@pytest.mark.parametrize("options", ["--workers 2", "--reducers 3", "--reducers 40"])
def test_inline(noc, small_corpus, tmp_path, expected, options):
    noc("train", small_corpus, "-o", tmp_path, *OPTIONS, *options.split())
    assert (tmp_path / "model.noc").read_bytes() == expected


@pytest.mark.parametrize("options", ["--workers 1", "--workers 2 --reducers 2"])
@pytest.mark.thorough
def test_local_with_a_bare_environment_and_an_awkward_path(small_corpus, tmp_path, expected, options):
    run = tmp_path / "the [first] run's é*"
    environment = {"PYTHONHASHSEED": "7", "LANG": "C"}
    subprocess.run(
        command(small_corpus, run, "--runner", "local", *options.split()), env=environment, check=True
    )
    assert (run / "model.noc").read_bytes() == expected


def test_another_seed_gives_another_seating(noc, small_corpus, tmp_path, expected):
    noc("train", small_corpus, "-o", tmp_path / "run", *OPTIONS, "--seed", 6)
    (tmp_path / "expected.noc").write_bytes(expected)
    assert noc("topics", tmp_path / "run", "--json") != noc("topics", tmp_path / "expected.noc", "--json")


def test_a_corpus_split_over_files(noc, small_corpus, tmp_path, expected):
    lines = small_corpus.read_text().splitlines(keepends=True)
    for number, part in enumerate([lines[:7], [], lines[7:100], lines[100:]]):
        (tmp_path / f"part{number}.jsonl").write_text("".join(part))
    noc("train", tmp_path / "*.jsonl", "-o", tmp_path / "run", *OPTIONS)
    assert (tmp_path / "run/model.noc").read_bytes() == expected


def test_a_run_extended_to_more_sweeps(noc, small_corpus, tmp_path, expected):
    noc("train", small_corpus, "-o", tmp_path, *OPTIONS, "--sweeps", 10)
    assert (tmp_path / "model.noc").read_bytes() != expected
    noc("train", small_corpus, "-o", tmp_path, *OPTIONS, "--reducers", 2)
    assert (tmp_path / "model.noc").read_bytes() == expected
    metrics = (tmp_path / "metrics.jsonl").read_text()
    assert [line["sweeps"] for line in map(json.loads, metrics.splitlines()) if line["job"] == "sweep"] == [
        5,
        10,
        20,
    ]
    noc("train", small_corpus, "-o", tmp_path, *OPTIONS)
    assert (tmp_path / "metrics.jsonl").read_text() == metrics


@pytest.mark.thorough
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_stopped_in_mid_job(noc, small_corpus, tmp_path, expected, stop):
    with subprocess.Popen(command(small_corpus, tmp_path)) as driver:
        while driver.poll() is None and not (tmp_path / "noc-work/step-000001").exists():
            time.sleep(0.001)
        os.kill(driver.pid, stop)
    assert driver.returncode != 0 and not (tmp_path / "model.noc").exists()
    noc("train", small_corpus, "-o", tmp_path, *OPTIONS)
    assert (tmp_path / "model.noc").read_bytes() == expected
    assert len(list((tmp_path / "noc-work").iterdir())) == 2  # the corpus and the last step


def occurrences_in(part, keys, kind):
    """Works them out from the seating, in which a dish's tables stand for it in the shorter context."""
    found = dict(zip(keys, part.dishes[:, 0].tolist(), strict=True))
    tables = dict(zip(keys, part.dishes[:, 1].tolist(), strict=True))
    if kind.shared_bigrams:  # Only the occurrences of bigrams are kept, beside the seating.
        found = {key: count for key, count in found.items() if len(key) == 2}
        found.update(zip(keys[part.ngrams.level(1)], part.bigrams.tolist(), strict=True))
    for key in sorted(found, key=len, reverse=True):
        if len(key) > 2:
            found[key[:1] + key[2:]] += found[key] - (0 if kind.bigrams_apart else tables[key])
    return found


@pytest.mark.parametrize("model", mostly_thorough(MODEL_KINDS, quick=["noc-buddy", "crf-bc"]))
def test_merged_counts_equal_a_recount_of_the_shards(noc, small_corpus, tmp_path, model):
    noc("train", small_corpus, "-o", tmp_path, *OPTIONS, "--reducers", 2, "--model", model)
    run = RunFolder(str(tmp_path), JobLauncher())
    checkpoint = run.load()
    shards = run.workspace.get(Corpus, checkpoint.corpus).shards
    recounted, merged = Counter(), []
    for shard, name in zip(shards, checkpoint.chain.assignments, strict=True):
        assigned = run.workspace.get(Assignments, name)
        words = run.workspace.get(Shard, shard).documents.words
        recounted.update(recount(assigned.topics, words, assigned.links, Settings(model).ngram))
    for name in checkpoint.chain.counts:
        part = run.workspace.get(SharedCounts, name)
        keys = [(topic, *spell(part.ngrams, row)) for row, topic in enumerate(part.ngrams.topics())]
        merged += occurrences_in(part, keys, MODEL_KINDS[model]).items()
    expected = {
        key: count
        for key, count in recounted.items()
        if len(key) <= 3 or not MODEL_KINDS[model].shared_bigrams
    }
    assert sorted(merged) == sorted(expected.items())
    written = Counter()
    for seating in read_model(str(tmp_path)).seatings():
        for row, occurrences in enumerate(seating.counts.occurrences):
            written[tuple(spell(seating.counts.ngrams, row)), occurrences] += 1
    assert written == Counter((key[1:], occurrences) for key, occurrences in recounted.items())
