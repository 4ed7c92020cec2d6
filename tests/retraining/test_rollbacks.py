"""A rollback lasts, and a version is of the bytes that it was trained on."""

import pytest
from planted import write_documents

from noc_core.text.stop_words import TextOptions
from noc_core.training import driver


def is_held(store, documents=None, *options):
    before = store.versions()[0]
    return "rolled back" in store.retrain(documents, *options).stderr and store.versions()[0] == before


@pytest.mark.thorough
def test_a_rollback_outlasts_edits_pruning_and_later_versions(noc, store, documents):
    store.retrain(documents[:320], "--seed", 1)
    store.retrain(documents[:340])
    noc("rollback", store.path)
    noc("rollback", store.path)
    noc("edit", store.path, "--name", "1=Mine")
    assert is_held(store, documents[:340], "--keep", 1) and store.versions() == (4, [4])
    assert is_held(store, documents[:320]) and is_held(store, None, "--seed", 1, "--from-scratch")
    store.retrain(documents[:310])
    assert store.versions()[0] == 5 and is_held(store, documents[:340])
    store.retrain(None, "--force")
    assert noc("versions", store.path, "--json")["rejected"] == [2] and store.versions()[0] == 6


def test_other_settings_or_rolling_forward_end_it(noc, store, documents):
    store.retrain(documents[:320])
    noc("rollback", store.path)
    noc("rollback", store.path, 2)
    assert noc("versions", store.path, "--json")["rejected"] == []
    noc("rollback", store.path)
    assert "Published version 3" in store.retrain(None, "--seed", 1).stderr


def test_an_upgrade_does_not_end_it_but_moves_an_accepted_corpus_on(noc, store, documents, monkeypatch):
    def rules(options, rules=TextOptions.rules):
        (upgraded := rules(options)).stop_words.append("zzz")
        return upgraded

    store.retrain(documents[:320])
    noc("rollback", store.path)
    monkeypatch.setattr(TextOptions, "rules", rules)
    assert is_held(store)
    assert "Published version 3" in store.retrain(documents[:300]).stderr


@pytest.mark.thorough
def test_rejected_settings_and_edits_do_not_condemn_their_corpus(noc, store, documents):
    noc("edit", store.path, "--name", "1=Mine")
    noc("rollback", store.path)
    store.retrain(None, "--seed", 1)
    noc("rollback", store.path)
    assert is_held(store, None, "--seed", 1)
    store.retrain(documents[:320])
    assert "Published version 5" in store.retrain(documents[:300]).stderr


def test_a_corpus_that_changes_while_it_is_read_is_not_published(store, documents, monkeypatch):
    def begin(*arguments, begin=driver.begin):
        write_documents(store.corpus, documents[:332])
        return begin(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(driver, "begin", begin)
        assert "changed while" in store.retrain(documents[:440], "--force", exit_code=2).stderr
    assert store.versions() == (1, [1])
    store.retrain(documents[:440], "--held-out", 0)
    assert store.newest()["documents"] == 440
