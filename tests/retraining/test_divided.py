"""Retraining where the corpus is larger than one search's sample, so that the search divides."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from planted import planted_documents

from noc_core.model.model_file import model_path
from noc_core.training.run import RunFolder
from noc_core.tree_search import passage_sample

pytestmark = pytest.mark.thorough

DOCUMENTS = list(planted_documents(4, 3, 1200, length=40))
LEAVES = {f"b{branch}l{leaf}" for branch in range(4) for leaf in range(3)}
OPTIONS = "--sweeps", 20


@pytest.fixture(scope="module", autouse=True)
def small_samples():
    """A sample holds 250 documents."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passage_sample, "SAMPLE_TOKENS", 10_000)
        yield


@pytest.fixture(scope="module")
def first_version(make_store, tmp_path_factory):
    store = make_store(tmp_path_factory.mktemp("divided"))
    store.retrain(DOCUMENTS[:900], *OPTIONS)
    assert "divide" in jobs(store)
    return store.path.parent


def jobs(store):
    lines = Path(model_path(str(store.path))).with_name("metrics.jsonl").read_text().splitlines()
    return [json.loads(line)["job"] for line in lines]


def leaves(store):
    """Gives each leaf's planted topic, by its id."""
    parents = {topic["parent"] for topic in store.topics().values()}
    return {each: source for each, source in store.meanings().items() if each not in parents}


def by_source(store):
    return {source: each for each, source in leaves(store).items()}


def test_a_grown_corpus_keeps_its_leaves_ids(store):
    before = leaves(store)
    store.retrain(DOCUMENTS, *OPTIONS)
    assert store.newest()["start"] == "warm"
    assert sorted(before.values()) == sorted(LEAVES) and leaves(store) == before


@pytest.mark.parametrize(("theme", "parent"), [("b4l0", "root"), ("b1l3", "b1")])
def test_a_new_theme_gets_one_topic_in_its_place(store, theme, parent):
    before = leaves(store)
    new = [each for each in planted_documents(5, 4, 2000, seed=1, length=40) if theme in str(each)]
    store.retrain(DOCUMENTS[:900] + new, *OPTIONS)
    after, meanings = leaves(store), store.meanings()
    born = [(meanings[each["id"]][:2], meanings[each["parent"]]) for each in store.changes()["born"]]
    assert born == [(theme[:2], parent)] and before.items() <= after.items()


def test_a_store_that_outgrows_one_sample_gets_finer(new_store):
    documents = list(planted_documents(4, 6, 1500, length=40))
    new_store.retrain(documents[:60], *OPTIONS)
    before = leaves(new_store)
    assert "divide" not in jobs(new_store)
    new_store.retrain(documents, *OPTIONS)
    assert new_store.newest()["start"] == "warm" and len(before) < 18
    found = Counter(leaves(new_store).values())
    assert found.keys() == {f"b{b}l{leaf}" for b in range(4) for leaf in range(6)}
    assert found.total() <= 27  # passages that so small a model misplaced may leave a twin in another region
    assert sum(topic["level"] == 1 for topic in new_store.topics().values()) <= 12


@pytest.mark.parametrize("start", [(), ("--from-scratch", "--seed", 5)], ids=["warm", "cold"])
class TestWhatWasAskedForHolds:
    def test_named_and_dropped_leaves(self, noc, store, start):
        ids = by_source(store)
        noc("edit", store.path, "--name", f"{ids['b0l0']}=Mine", "--drop", ids["b2l1"])
        store.retrain(DOCUMENTS, *OPTIONS, *start)
        assert store.topics()[ids["b0l0"]]["label"] == "Mine" and leaves(store)[ids["b0l0"]] == "b0l0"
        assert sorted(leaves(store).values()) == sorted(LEAVES - {"b2l1"})

    def test_a_guide(self, store, tmp_path, start):
        def named():
            labels = {each: topic["label"] for each, topic in store.topics().items()}
            meanings = store.meanings()
            return {label: (each, meanings[each]) for each, label in labels.items() if label.istitle()}

        (guide := tmp_path / "guide.toml").write_text(
            '[[topic]]\nname="First"\nwords="b1l0w0,b1l0w1"\n[[topic]]\nname="Second"\nwords="b3l2w0,b3l2w1"\n'
        )
        store.retrain(None, *OPTIONS, "--guide", guide)
        before = named()
        assert {label: source for label, (_, source) in before.items()} == {"First": "b1l0", "Second": "b3l2"}
        store.retrain(DOCUMENTS, *OPTIONS, *start)
        assert named() == before and sorted(leaves(store).values()) == sorted(LEAVES)

    def test_themes(self, new_store, start):
        new_store.retrain(DOCUMENTS[:900], *OPTIONS, "--themes", 3)
        new_store.retrain(DOCUMENTS, *OPTIONS, *start)
        assert new_store.newest()["start"] == ("cold" if start else "warm")
        assert sum(topic["level"] == 1 for topic in new_store.topics().values()) == 3
        assert sorted(leaves(new_store).values()) == sorted(LEAVES)


@pytest.mark.parametrize("start", [(), ("--from-scratch",)], ids=["warm", "cold"])
def test_a_retrain_that_stops_after_a_divide_job_resumes_to_the_same_bytes(
    make_store, new_store, tmp_path, monkeypatch, start
):
    new_store.retrain(DOCUMENTS[:60], *OPTIONS)
    stopped = make_store(tmp_path / "stopped")
    shutil.copytree(new_store.path, stopped.path)
    new_store.retrain(DOCUMENTS, *OPTIONS, *start)
    save = RunFolder.save

    def save_and_stop(run, checkpoint):
        save(run, checkpoint)
        if run.metrics and run.metrics[-1]["job"] == "divide":
            raise SystemExit(9)

    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "save", save_and_stop)
        stopped.retrain(DOCUMENTS, *OPTIONS, *start, exit_code=9)
    assert "Resuming" in stopped.retrain(None, *OPTIONS, *start).stderr
    assert stopped.model() == new_store.model()
