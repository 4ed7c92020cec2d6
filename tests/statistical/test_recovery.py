"""Whole runs with default settings, on corpora whose truth is known."""

import json

import pytest
from planted import noise_documents, planted_documents, planted_phrases, source_of, write_documents

from noc_core.model.kinds import MODEL_KINDS
from noc_core.sampling import shared_counts
from noc_core.training import finishing

pytestmark = pytest.mark.thorough


@pytest.fixture
def learn(noc, tmp_path):
    def run(documents, *options):
        noc("train", write_documents(tmp_path / "train.jsonl", documents), "-o", tmp_path / "run", *options)
        return noc("topics", tmp_path / "run", "--json")["topics"]

    return run


@pytest.mark.parametrize("model", ["noc", "noc-buddy"])
@pytest.mark.parametrize(("branches", "documents"), [(3, 1000), (5, 2500)])
def test_a_planted_tree_and_its_phrases_are_found(learn, branches, documents, model):
    topics = learn(planted_documents(branches, branches, documents, seed=7), "--model", model)
    assert len(topics) == pytest.approx(1 + branches + branches**2, rel=0.25)

    by_id = {topic["id"]: topic for topic in topics}
    placed = {
        source_of(topic): [phrase["text"] for phrase in topic["phrases"]]
        for topic in topics
        if topic["level"] == 2 and source_of(topic).startswith(source_of(by_id[topic["parent"]]) + "l")
    }
    assert len(placed) >= 0.9 * branches**2
    for leaf, phrases in placed.items():
        assert sorted(phrases[:2]) == planted_phrases(leaf)


def test_a_branch_with_two_small_leaves_keeps_both(learn):
    leaves = {
        source_of(topic) for topic in learn(planted_documents(3, 2, 300, seed=8)) if topic["level"] == 2
    }
    assert leaves == {f"b{branch}l{leaf}" for branch in range(3) for leaf in range(2)}


@pytest.mark.parametrize("themes", [3, 12])
def test_the_size_follows_the_themes_even_in_a_sorted_corpus(learn, themes):
    documents = sorted(planted_documents(themes, 0, 800, seed=3), key=lambda document: document["label"])
    topics = learn(documents, "--shards", 4)
    assert len(topics) == pytest.approx(themes + 1, rel=0.25)
    assert {source_of(topic) for topic in topics} >= {f"b{theme}" for theme in range(themes)}


@pytest.mark.parametrize("model", MODEL_KINDS)
def test_noise_gives_few_topics_and_cannot_be_predicted(learn, noc, tmp_path, model):
    topics = learn(noise_documents(200, 500, seed=1), "--model", model, "--topics", 40)
    assert len(topics) == 41 if MODEL_KINDS[model].fixed_size else len(topics) <= 6
    held_out = write_documents(tmp_path / "test.jsonl", noise_documents(200, 1000, seed=2))
    assert 200 <= noc("evaluate", tmp_path / "run", held_out, "--json")["perplexity"] < 230


def test_eight_shards_predict_as_well_as_one(noc, tmp_path):
    corpus = write_documents(tmp_path / "train.jsonl", planted_documents(3, 3, 1000))
    held_out = write_documents(tmp_path / "test.jsonl", planted_documents(3, 3, 300, seed=1))
    scores = []
    for shards in (1, 8):
        noc("train", corpus, "-o", tmp_path / f"run{shards}", "--shards", shards)
        scores.append(noc("evaluate", tmp_path / f"run{shards}", held_out, "--json"))
    assert scores[1]["perplexity"] == pytest.approx(scores[0]["perplexity"], rel=0.02)
    assert scores[0]["nmi"] > 0.95


@pytest.mark.parametrize("model", ["noc-buddy", "crf-bc"])
def test_shards_that_share_only_common_dishes_predict_as_well(noc, tmp_path, monkeypatch, model):
    corpus = write_documents(tmp_path / "train.jsonl", planted_documents(3, 3, 600))
    held_out = write_documents(tmp_path / "test.jsonl", planted_documents(3, 3, 300, seed=1))
    perplexities, fetched, sizes = [], [], set()
    for run, tokens in [(tmp_path / "all", 10**9), (tmp_path / "common", 12_000)]:
        monkeypatch.setattr(shared_counts, "SHARED_TOKENS", tokens)
        monkeypatch.setattr(finishing, "LISTED_TOKENS", tokens)
        noc("train", corpus, "-o", run, "--shards", 3, "--model", model, "--sweeps", 40)
        perplexities.append(noc("evaluate", run, held_out, "--json")["perplexity"])
        sizes.add(sum(topic["tokens"] for topic in noc("topics", run, "--json")["topics"]))
        fetched.append(sum(path.stat().st_size for path in run.glob("noc-work/step-*/topics-*")))
    assert perplexities[1] == pytest.approx(perplexities[0], rel=0.02) and fetched[1] < fetched[0]
    assert len(sizes) == 1


@pytest.mark.parametrize("texts", [["cat"], ["big cat"], ["big cat", "big dog. cat", "dog dog dog"]], ids=len)
def test_thousands_of_sweeps_on_a_tiny_corpus(learn, noc, tmp_path, texts):
    options = "--sweeps", 3000, "--sweeps-per-job", 200, "--shards", 5
    topics = learn([{"text": text} for text in texts], *options)
    assert sum(topic["tokens"] for topic in topics) == len(" ".join(texts).split())
    scores = noc("evaluate", tmp_path / "run", tmp_path / "train.jsonl", "--json")
    assert 0.999 < scores["perplexity"] < 10
    json.dumps(scores, allow_nan=False)
