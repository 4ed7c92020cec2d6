"""The moves must lead to the planted tree from a wrong one, on a corpus that does not make it easy."""

import json
from collections import Counter

import numpy as np
import pytest
from planted import source_of, tangled_documents, write_documents

from noc_core.tree import Tree
from noc_core.tree_search import passage_sample, subtree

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
    right = getattr(subtree, name)

    def once(*arguments, **named):
        monkeypatch.setattr(subtree, name, right)
        return wrong(right, *arguments)

    monkeypatch.setattr(subtree, name, once)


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

    spoil_the_start(monkeypatch, "find_leaves", at_random)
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


def test_a_corpus_larger_than_the_sample_keeps_the_planted_topics(learn, monkeypatch, noc, tmp_path):
    """Passages on two themes may add small leaves, since a region cannot see the other theme."""
    monkeypatch.setattr(passage_sample, "SAMPLE_TOKENS", 45_000)
    learn(0, "--shards", 3)
    topics = noc("topics", tmp_path / "run", "--json", "--level", 2)["topics"]
    tagged = noc("infer", tmp_path / "run", tmp_path / "corpus.jsonl", "--level", 2, "--keep", "label").stdout
    placed = Counter((row["label"], row["topic"]) for row in map(json.loads, tagged.splitlines()))
    labels = Counter(document["label"] for document in tangled_documents(1500, 0))
    homes = {
        label: topic
        for (label, topic), count in placed.items()
        if "+" not in label and count > 0.9 * labels[label]
    }
    parents = {topic["id"]: topic["parent"] for topic in topics}
    families = {(label[:2], parents[topic]) for label, topic in homes.items() if label != "b3"}
    assert len(set(homes.values()) - {0}) == 9 + ("b3" in homes)
    assert len(families) == len({parent for _, parent in families}) == 3
