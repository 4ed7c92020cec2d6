"""Edits last through a cold retrain, even one that would not find their topics by itself."""

import pytest
from planted import themed_documents


def ids_by_source(store):
    return {source: topic for topic, source in store.meanings().items()}


@pytest.mark.thorough
@pytest.mark.parametrize("options", [("--from-scratch",), ("--model", "hdp"), ("--themes", 2)])
def test_named_and_dropped_topics_hold_when_few_of_their_documents_are_left(noc, new_store, options):
    def corpus(sizes):
        return [{"text": each["text"]} for each in themed_documents(sizes, 8, 0)]

    store = new_store
    store.retrain(corpus([40] * 5), "--min-count", 1)
    ids = ids_by_source(store)
    noc("edit", store.path, *(f"--name={ids[f't{n}']}=Theme {n}" for n in range(4)), "--drop", ids["t4"])
    log = store.retrain(corpus([150, 150, 2, 0, 2]), "--force", *options).stderr
    meanings = store.meanings()
    assert [meanings[ids[f"t{n}"]] for n in range(3)] == ["t0", "t1", "t2"]
    assert not any("t4" in word["text"] for topic in store.topics().values() for word in topic["words"])
    assert [topic["id"] for topic in store.changes()["emptied"]] == [ids["t3"]]
    assert f"Topic {ids['t3']} (Theme 3) has no documents left" in log and "1 emptied" in log


def test_themes_that_named_branches_rule_out_are_reported(noc, store):
    ids = ids_by_source(store)
    noc("edit", store.path, *(f"--name={ids[branch]}={branch}" for branch in ("b0", "b1", "b2")))
    assert "--themes 5 is not met" in store.retrain(None, "--themes", 5, "--force").stderr
    assert [store.meanings()[ids[branch]] for branch in ("b0", "b1", "b2")] == ["b0", "b1", "b2"]
