import gzip
import json
import math
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from shutil import copy, which
from statistics import geometric_mean
from string import ascii_lowercase

import numpy as np
import pytest
from planted import planted_documents
from scipy.stats import chi2_contingency, ttest_1samp

from noc_core.corpus.encoded import EncodedDocuments
from scripts.bench import multiplied, sizing
from scripts.bench.__main__ import PARTS as BENCH_PARTS
from scripts.bench.study import Study as BenchStudy
from scripts.experiments import retrieval
from scripts.experiments.__main__ import PARTS as EXPERIMENT_PARTS
from scripts.experiments.claims import higher_score, lower_perplexity, within
from scripts.experiments.folds import score_fold
from scripts.experiments.hidden_words import pick_queries, score_hidden
from scripts.experiments.samples import Study
from scripts.measure import page, peers
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.ours import documents_of
from scripts.measure.process import timed
from scripts.measure.suite import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the tools need Linux")
needs_time = pytest.mark.skipif(not which("time"), reason="needs GNU time")


def write_planted(path, documents, seed=0):
    lines = (json.dumps(document) + "\n" for document in planted_documents(3, 2, documents, seed, 30))
    path.write_bytes(gzip.compress("".join(lines).encode()))
    return path


def test_results_are_kept_by_settings_and_content_and_a_failure_costs_only_itself(tmp_path):
    calls = []

    def divide(scratch, source, by):
        calls.append(by)
        return {"quotient": int(source.read_text()) / by}

    for name, text in [("a", "6"), ("same", "6"), ("other", "8")]:
        (tmp_path / name).write_text(text)

    def tasks(name):
        return {by: Task(divide, source=tmp_path / name, by=by) for by in (2, 0)}

    with ThreadPoolExecutor(1) as pool:
        lab = Lab(tmp_path, tmp_path, pool)
        first = lab.results(tasks("a"))
        assert (first[2]["quotient"], first[0], lab.failures) == (3, {}, ["divide source=a by=0"])
        assert lab.results(tasks("same")) == first
        assert calls == [2, 0, 0]
        assert Lab(tmp_path, tmp_path, None).results(tasks("other")) == {2: {}, 0: {}}
        assert lab.results(tasks("other"))[2]["quotient"] == 4


@pytest.mark.parametrize("name", [*BENCH_PARTS, *EXPERIMENT_PARTS])
def test_a_part_without_results_claims_nothing_and_has_its_place(name, tmp_path):
    study = BenchStudy(tmp_path, 5, None, 1000) if name in BENCH_PARTS else Study(tmp_path, 1000, 5)
    text = "\n".join((BENCH_PARTS | EXPERIMENT_PARTS)[name](Lab(tmp_path, tmp_path, None), study))
    assert "not run" in text
    assert not re.search(r"holds|fails|\bnan\b", text)
    path = tmp_path / "page.md"
    copy(ROOT / "docs/benchmarks.md", path)
    for content in (text, r"\1"):
        page.write_section(path, name, content)
    assert f"<!-- begin {name} -->\n\\1\n<!-- end {name} -->" in path.read_text()


def test_a_difference_within_the_noise_gets_no_verdict_either_way():
    other, noise = np.array([100.0, 110, 90, 105, 95]), np.array([1, -1, 0, 1, -1])
    lower, higher = other - 10 + noise, other + 10 + noise
    near = [other - 1 + 9 * noise, other + 1 + 9 * noise]
    assert [lower_perplexity(ours, other) for ours in (lower, *near, higher, [math.nan])] == [
        "0.90, holds",
        "0.99, unclear",
        "1.01, unclear",
        "1.10, **fails**",
        "not run",
    ]
    assert [higher_score(ours, other) for ours in (lower, near[1], higher, other)] == [
        "-10.000, **fails**",
        "+1.000, unclear",
        "+10.000, holds",
        "+0.000, unclear",
    ]
    assert [within(np.array(ratios), 1.02) for ratios in ([1, 1.01], [1, 1.03], [1.03, 1.05])] == [
        "1.005, holds",
        "1.015, unclear",
        "1.040, **fails**",
    ]


def test_splits_that_share_documents_need_a_larger_difference():
    gains = np.array([0.01, 0.02, 0.03, 0.04, 0.05])
    assert 0.01 < ttest_1samp(gains, 0).pvalue < 0.05
    verdicts = [lower_perplexity(np.ones(5), np.exp(gains), overlap) for overlap in (0, 1 / 3)]
    assert verdicts == ["0.97, holds", "0.97, unclear"]


def test_the_sizing_estimate_extends_a_known_power_law():
    common = {"sweeps": 10, "map_mb": 300, "words": 10, "most_rows": 10, "counts_mb": 20, "fetched_mb": 125}
    small = Result(common, tokens=1e6, model_mb=100, reduce_mb=100, driver_mb=200, topics=10)
    big = Result(
        common, tokens=4e6, model_mb=200, reduce_mb=200, driver_mb=100, kernel=40, work_mb=80, topics=40
    )
    text = "\n".join(sizing.estimate(small, big, 1.6e9))
    for expected in (
        "model 4.0 GB",
        "0.1 hours for 20 sweeps",
        "32 GB",
        "2.0 | 20.0 | no",
        "4,000 | 2,000 | **yes**",
        "driver | 100 |",
        "Topics | 1,000 | 60,000 | no",
    ):
        assert expected in text


def test_copies_of_a_corpus_keep_its_size_and_bring_new_words_and_pairs(tmp_path, monkeypatch):
    monkeypatch.setattr(multiplied, "KEPT_WORDS", 1)
    monkeypatch.setattr(multiplied, "COMMON_WORDS", 5)
    source = tmp_path / "in.jsonl"
    source.write_text(
        "".join(
            json.dumps({"text": f"the {' '.join(ascii_lowercase[start:])}."}) + "\n" for start in range(9)
        )
    )
    multiplied.multiply(source, 2, tmp_path / "copies")
    first, second = (
        [
            each.text.split()
            for path in sorted(tmp_path.glob(f"copies/00{copy}-*"))
            for each in documents_of(path)
        ]
        for copy in range(2)
    )
    assert sorted(first) == sorted(each.text.split() for each in documents_of(source))
    assert list(map(len, first)) == list(map(len, second)) and set(chain(*second)) - set(chain(*first))
    known = set(chain(*first))
    assert {pair for pair in pairwise(chain(*second)) if known.issuperset(pair)} - set(
        pairwise(chain(*first))
    )


def test_retrieval_scores_have_known_answers():
    expected = chi2_contingency([[8, 12], [3, 77]], correction=False, lambda_="log-likelihood").statistic
    assert retrieval.association(8, 20, 11, 100) == pytest.approx(expected)
    scores = retrieval.bm25([[["a", "a"], ["b"]], [["b"]]], [["label", "a"]])
    assert scores[:, 0] == pytest.approx([math.log(2) * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 1.5)), 0])
    labels = ["yes", "no", "yes"] + ["no"] * 8 + ["yes"]
    judged = retrieval.judge(-np.arange(12.0)[:, None], labels, [["yes", "a", "b"]])
    assert judged == {"bigram precision": [0.2], "bigram recall": [2 / 3]}


@pytest.mark.thorough
def test_planted_phrases_become_queries_that_find_their_branch(tmp_path):
    settings = {"corpus": write_planted(tmp_path / "planted.jsonl.gz", 300), "tokens": 6000}
    queries = pick_queries(tmp_path, **settings)["queries"]
    assert ["b0", "b0l1w30", "b0l1w31", "b0l1w32"] in queries
    assert all(word.startswith(label) for label, *words in queries for word in words if len(words) == 2)
    result = score_hidden(tmp_path, **settings, sweeps=5, queries=queries)
    assert np.mean(result["by_topics"]["bigram precision"]) > 2 / 3  # twice chance
    assert 20 < result["perplexity"] < 200 and 20 < result["validation"] < 200
    assert result["validation"] != result["perplexity"]
    assert geometric_mean(result["parts"]) == pytest.approx(result["perplexity"], rel=0.05)
    (tmp_path / "fold").mkdir()
    fold = score_fold(tmp_path / "fold", **settings, fold=0, stops=[1, 10])
    assert fold["perplexities"][1] < fold["perplexities"][0]


def test_a_peer_is_scored_on_the_second_half_only():
    words, prior = np.array([[0.5, 0], [0.5, 0], [0, 1]]), np.array([1.0, 1.0])
    documents = EncodedDocuments.of([[[0, 1], [2], [0]], []], int)
    # Two tokens of the first topic give the mix (3/4, 1/4).
    assert peers.completion_perplexity(words, prior, documents) == pytest.approx((1 / 4 * 3 / 8) ** -0.5)


@needs_time
def test_a_process_is_pinned_and_its_memory_is_its_own(tmp_path):
    ballast = np.ones(40_000_000)
    code = "import os; held = b'x' * 100_000_000; print('{\"cores\": %d}' % len(os.sched_getaffinity(0)))"
    figures = timed(tmp_path, [sys.executable, "-c", code])
    assert figures["cores"] == 1
    assert 100 < figures["peak_mb"] < ballast.nbytes / 2e6


@needs_time
@pytest.mark.parametrize("topics", [7, None])
def test_tomotopy_is_scored_far_better_than_chance(tmp_path, topics):
    pytest.importorskip("tomotopy")
    train, test = write_planted(tmp_path / "a.jsonl.gz", 300), write_planted(tmp_path / "b.jsonl.gz", 30, 1)
    result = peers.run_tomotopy(tmp_path, train, 60, topics, test)
    assert result["perplexity"] < 250  # of 600 words
    if topics:  # its HDP lumps the planted branches together
        assert result["npmi"] > 0.1
        assert result["nmi"] > 0.4
