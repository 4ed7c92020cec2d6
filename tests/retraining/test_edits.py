"""Edits and guides last through retraining."""

import pytest
from planted import planted_documents, themed_documents

pytestmark = pytest.mark.thorough


def by_source(store):
    return {source: topic_id for topic_id, source in store.meanings().items()}


def sources(topic):
    return {word["text"].partition("w")[0] for word in topic["words"]}


@pytest.mark.parametrize("seed", [0, 1])
def test_every_edit_holds_through_three_retrains(noc, new_store, seed):
    store, documents = new_store, list(planted_documents(4, 2, 800, seed, length=40))
    store.retrain(documents[:400])
    ids = by_source(store)
    noc(
        *("edit", store.path, "--name", f"{ids['b0l0']}=Leaf", "--name", f"{ids['b3']}=Branch"),
        *(
            "--merge",
            f"{ids['b1l0']},{ids['b2l0']}",
            "--move",
            f"{ids['b0l1']}={ids['b3']}",
            "--drop",
            ids["b2l1"],
        ),
    )
    assert store.newest()["start"] == "edit" and "unchanged" in store.retrain().stderr
    new_theme = [{"text": each["text"]} for each in themed_documents([80], 30, seed)]
    for corpus in (documents[:500], documents[:650] + new_theme, documents + new_theme):
        store.retrain(corpus)
        topics, meanings = store.topics(), store.meanings()
        assert (topics[ids["b0l0"]]["label"], meanings[ids["b0l0"]]) == ("Leaf", "b0l0")
        assert (topics[ids["b3"]]["label"], meanings[ids["b3"]]) == ("Branch", "b3")
        assert sources(topics[ids["b1l0"]]) >= {"b1l0", "b2l0"}
        assert [each for each in topics if meanings[each] in ("b1l0", "b2l0")] == [ids["b1l0"]]
        assert (topics[ids["b0l1"]]["parent"], meanings[ids["b0l1"]]) == (ids["b3"], "b0l1")
        assert not any("b2l1" in sources(topic) for topic in topics.values())
    assert "t0" in meanings.values() and store.versions()[0] == 5


def test_edits_hold_from_scratch(noc, store):
    ids = by_source(store)
    noc("edit", store.path, "--name", f"{ids['b0']}=Mine", "--drop", ids["b1"])
    store.retrain(None, "--from-scratch", "--seed", 5)
    assert store.topics()[ids["b0"]]["label"] == "Mine" and "b1" not in str(store.meanings().values())


def test_a_dropped_topic_that_splits_stays_away(noc, new_store):
    def corpus(split):
        for number, document in enumerate(planted_documents(3, 2, 700, length=40)):
            if number < 250 or split:
                yield {
                    "tokens": [
                        [word for word in run if split or "b0l" not in word] for run in document["tokens"]
                    ]
                }

    new_store.retrain(list(corpus(False)))
    noc("edit", new_store.path, "--drop", by_source(new_store)["b0"])
    new_store.retrain([*corpus(False), *corpus(True)], "--force")
    assert set(new_store.meanings().values()) == {"root", "b1", "b1l0", "b1l1", "b2", "b2l0", "b2l1"}


def test_themes_stay_that_many_when_a_topic_is_born(noc, store, documents):
    noc("edit", store.path, "--themes", 2)
    themes = {each for each, topic in store.topics().items() if topic["level"] == 1}
    store.retrain(documents[:300] + [{"text": each["text"]} for each in themed_documents([60], 30, 0)])
    assert {each for each, topic in store.topics().items() if topic["level"] == 1} == themes
    assert len(themes) == 2 and "t0" in store.meanings().values()


def test_an_edit_can_be_rolled_back_and_a_bad_one_makes_no_version(noc, store, documents):
    before, ids = store.topics(), by_source(store)
    noc("edit", store.path, "--drop", 999, exit_code=2)
    noc("edit", store.path, "--drop", ids["b0"])
    assert store.versions() == (2, [1, 2]) and len(store.changes()["retired"]) == 3
    noc("rollback", store.path)
    assert store.topics() == before
    store.retrain(documents[:330])
    assert store.meanings()[ids["b0"]] == "b0"


def test_a_guides_topics_keep_their_ids_and_later_edits(noc, store, documents, tmp_path):
    def guided(**topics):
        path = tmp_path / "guide.toml"
        path.write_text(
            "".join(f'[[topic]]\nname="{name}"\nwords="{words}"\n' for name, words in topics.items())
        )
        return "--guide", path

    def named():
        return {topic["label"]: each for each, topic in store.topics().items() if topic["label"].istitle()}

    guide = guided(First="b0w0,b0w1", Second="b1l0w0,b1l0w1", Third="b2l1w0")
    before = store.meanings()
    store.retrain(None, *guide)
    ids = named()
    assert [before.get(ids[name]) for name in ("First", "Second", "Third")] == ["b0", "b1l0", "b2l1"]
    assert [store.meanings()[ids[name]] for name in ("First", "Second", "Third")] == ["b0", "b1l0", "b2l1"]
    noc("edit", store.path, "--name", f"{ids['First']}=Renamed", "--drop", ids["Third"])
    store.retrain(documents[:400], *guide)
    assert named() == {"Renamed": ids["First"], "Second": ids["Second"]}
    assert "b2l1" not in store.meanings().values()
