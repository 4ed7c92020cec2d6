"""A retrain moves few documents, and says which."""

import json
from collections import Counter

import pytest
from planted import tangled_documents, themed_documents, write_documents


def topics_of(noc, store, documents):
    path = write_documents(store.corpus.with_name("tagged.jsonl"), documents)
    return [
        row.get("topic", 0) for row in map(json.loads, noc("infer", store.path, path).stdout.splitlines())
    ]


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(3))
def test_a_tenth_more_changes_the_topic_of_few_texts(noc, new_store, seed):
    documents = list(tangled_documents(2700, seed, length=8))
    new_store.retrain(documents[:2000], "--sweeps", 15, "--seed", seed)
    before = topics_of(noc, new_store, documents[2200:])
    new_store.retrain(documents[:2200], "--sweeps", 15)
    after = topics_of(noc, new_store, documents[2200:])
    assert (
        len(set(before)) > 6 and sum(old != new for old, new in zip(before, after, strict=True)) < 0.06 * 500
    )


@pytest.mark.thorough
def test_a_new_theme_shows_first_as_documents_that_fit_nothing_and_then_as_a_topic(noc, new_store):
    old, new = list(themed_documents([70] * 4, 14, 0, 6)), list(themed_documents([0, 0, 0, 0, 40], 14, 1, 6))
    new_store.retrain(old, "--held-out", 0)
    assert new_store.changes()["documents"] is None
    new_store.retrain(old + new[:1])
    assert (
        new_store.changes()["documents"]["previously_without_topic"] == 1 and not new_store.changes()["born"]
    )

    before = topics_of(noc, new_store, old + new)
    log = new_store.retrain(old + new).stderr
    after, changes = topics_of(noc, new_store, old + new), new_store.changes()
    moves, (born,) = (
        Counter(pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]),
        changes["born"],
    )
    counted = changes["documents"]
    assert {(move["from"], move["to"]): move["documents"] for move in counted["moves"]} == moves
    assert (
        counted["moved"] == moves.total() >= 38
        and counted["previously_without_topic"] == before.count(0) >= 36
    )
    assert f"New topic {born['id']} ({', '.join(born['words'])}) has 40 document(s)" in log
    assert f"{counted['moved']} changed their topic" in log


def test_the_documents_of_a_dropped_topic_are_no_sign_of_a_new_theme(noc, new_store):
    documents = list(themed_documents([50] * 3, 14, 0))
    new_store.retrain(documents[:-5], "--sweeps", 5)
    noc("edit", new_store.path, "--drop", 1)
    new_store.retrain(documents, "--sweeps", 5)
    counted = new_store.changes()["documents"]
    assert topics_of(noc, new_store, documents).count(0) >= 50
    assert counted["without_topic"] == counted["previously_without_topic"] == 0


@pytest.mark.thorough
def test_small_changes_add_up_to_a_full_search(store, documents):
    logs = [store.retrain(documents[:end], "--sweeps", 5).stderr for end in (350, 410, 480, 500)]
    assert ["searched afresh" in log for log in logs] == [False, False, True, False]
