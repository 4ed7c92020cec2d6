"""The moves must lead to the planted tree from a wrong one, on a corpus that does not make it easy."""

import json
from collections import Counter

import numpy as np
import pytest
from planted import source_of, tangled_documents, write_documents

from noc_core.jobs import outline_phase
from noc_core.tree import Tree
from noc_core.tree_search import proposal

pytestmark = pytest.mark.thorough

PLANTED = {f"b{branch}": "root" for branch in range(4)} | {
    f"b{branch}l{leaf}": f"b{branch}" for branch in range(3) for leaf in range(3)
}


@pytest.fixture
def learn(noc, tmp_path):
    """Each topic's source with that of its parent, and the number of leaves after each search."""

    def run(seed, *options):
        corpus = write_documents(tmp_path / "corpus.jsonl", tangled_documents(1500, seed))
        noc("train", corpus, "-o", tmp_path / "run", "--seed", seed, "--sweeps", 50, *options)
        topics = noc("topics", tmp_path / "run", "--json")["topics"]
        sources = {topic["id"]: source_of(topic) for topic in topics}
        lines = map(json.loads, (tmp_path / "run/metrics.jsonl").read_text().splitlines())
        leaves = [line["leaves"] for line in lines if "leaves" in line]
        return sorted((sources[topic["id"]], sources[topic["parent"]]) for topic in topics[1:]), leaves

    return run


def spoil_the_start(monkeypatch, name, wrong):
    """Only the first call, so that MergeTopic has to mend it."""
    right = getattr(proposal, name)

    def once(*arguments):
        monkeypatch.setattr(proposal, name, right)
        return wrong(right, *arguments)

    monkeypatch.setattr(proposal, name, once)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "start", [[], ["--topics", 300], ["--themes", 4]], ids=["one topic", "too many", "themes"]
)
def test_the_first_search_forgets_its_start(learn, start, seed):
    assert learn(seed, *start)[0] == sorted(PLANTED.items())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("leaves", [1, 60])
def test_merge_topic_mends_a_wrong_number_of_leaves(learn, monkeypatch, leaves, seed):
    def at_random(_, grouping, *rest):
        grouping.groups = np.arange(len(grouping.groups)) % leaves

    spoil_the_start(monkeypatch, "_find_leaves", at_random)
    found, sizes = learn(seed)
    assert sizes[0] == leaves and found == sorted(PLANTED.items())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "parents", [[0] * 10, [0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2]], ids=["flat", "shuffled"]
)
def test_merge_topic_mends_wrong_parents(learn, monkeypatch, parents, seed):
    def hang_anywhere(_, counts, *rest):
        assert counts.shape[0] == 10
        return Tree(np.array([-1, *parents])), len(parents) - np.random.default_rng(seed).permutation(10)

    spoil_the_start(monkeypatch, "grow_branches", hang_anywhere)
    assert learn(seed)[0] == sorted(PLANTED.items())


def test_a_corpus_larger_than_the_sample_is_judged_by_its_sums(learn, monkeypatch):
    surveys, find = [], outline_phase.propose_tree
    monkeypatch.setattr(outline_phase, "SAMPLE_DOCUMENTS", 400)
    monkeypatch.setattr(
        outline_phase, "propose_tree", lambda *given: surveys.append(given[0]) or find(*given)
    )
    assert learn(0, "--shards", 3)[0] == sorted(PLANTED.items())
    assert all(len(survey.sample) < 500 for survey in surveys)
    assert len(surveys[-1].sample) + surveys[-1].other_passages.values.sum() == 1500


def test_shards_beyond_the_survey_follow_the_tree(learn, monkeypatch, noc, tmp_path):
    surveys, find = [], outline_phase.propose_tree
    monkeypatch.setattr(outline_phase, "SURVEY_TOKENS", 40_000)
    monkeypatch.setattr(
        outline_phase, "propose_tree", lambda *given: surveys.append(given[0]) or find(*given)
    )
    assert learn(0, "--shards", 4)[0] == sorted(PLANTED.items())
    assert {len(survey.sample) for survey in surveys} == {750}
    topics = noc("topics", tmp_path / "run", "--json")["topics"]
    found = {source_of(topic): topic["documents"] for topic in topics}
    labels = Counter(document["label"] for document in tangled_documents(1500, 0))
    assert all(found[leaf] > 0.9 * documents for leaf, documents in labels.items() if "+" not in leaf)
