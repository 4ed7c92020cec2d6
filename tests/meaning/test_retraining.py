"""A store embeds each text once."""

import json
from pathlib import Path

import pytest
from planted import write_documents
from toy_embedder import requests, write_embedder

from noc_core.meaning.cache import VectorTable
from noc_core.model.model_file import model_path
from noc_core.retraining import candidate
from noc_core.retraining.gate import Verdict
from noc_core.storage.blocks import unpack

DOCUMENTS = list({each["text"]: each for each in requests(500)}.values())[:400]


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def retrain(noc, store, tmp_path):
    """Gives how the new version started, and how many spans it embedded."""

    def run(documents, *options, exit_code=0):
        noc(
            "retrain",
            store,
            write_documents(tmp_path / "all.jsonl", documents),
            *("--held-out", 0),  # what is held out is not embedded
            *options,
            exit_code=exit_code,
        )
        lines = Path(model_path(str(store))).with_name("metrics.jsonl").read_text().splitlines()
        embedded = sum(json.loads(line).get("embedded", 0) for line in lines)
        return noc("versions", store, "--json")["versions"][-1]["start"], embedded

    return run


def kept_vectors(store):
    return sum(len(unpack(VectorTable, path.read_bytes()).keys) for path in store.glob("vectors/*"))


def test_a_retrain_embeds_only_new_texts_and_keeps_its_topics(retrain, store, embedder, strangers, themes):
    assert retrain(DOCUMENTS[:300], "--embedder", embedder, "--themes", 4) == ("cold", 300)
    before = themes(store, strangers, "--min-confidence", 0)
    assert retrain(DOCUMENTS[:19:-1]) == ("warm", 100)
    assert themes(store, strangers, "--min-confidence", 0) == before and len(before) == 4
    assert kept_vectors(store) == 380  # those of the texts that left are gone
    assert retrain(DOCUMENTS[20:], "--from-scratch") == ("cold", 0)


def test_a_corpus_that_is_refused_costs_no_vectors(retrain, embedder):
    retrain(DOCUMENTS[:300], "--embedder", embedder)
    retrain(DOCUMENTS[:100], exit_code=3)
    assert retrain(DOCUMENTS[:310]) == ("warm", 10)


def test_damaged_vectors_are_embedded_again(retrain, store, embedder):
    retrain(DOCUMENTS[:300], "--embedder", embedder)
    for path in store.glob("vectors/*"):
        path.write_bytes(path.read_bytes()[:-1])
    assert retrain(DOCUMENTS[:310]) == ("warm", 310)


@pytest.mark.thorough
def test_another_embedder_or_none_starts_cold(noc, retrain, store, tmp_path):
    retrain(DOCUMENTS, "--embedder", write_embedder(tmp_path / "embedder"))
    noc("edit", store, "--name", "1=Mine")
    write_embedder(tmp_path / "embedder", seed=1)
    assert retrain(DOCUMENTS, "--force") == ("cold", 400) and kept_vectors(store) == 400
    assert retrain(DOCUMENTS, "--forget", "embedder", "--force") == ("cold", 0) and not kept_vectors(store)


@pytest.mark.thorough
def test_a_trial_that_is_not_published_leaves_the_vectors(retrain, store, embedder, monkeypatch):
    retrain(DOCUMENTS[:300], "--embedder", embedder)
    with monkeypatch.context() as patch:
        patch.setattr(candidate, "judge_model", lambda *_: Verdict(["it is a trial"]))
        retrain(DOCUMENTS[:300], "--forget", "embedder", exit_code=3)
    assert retrain(DOCUMENTS[:310]) == ("warm", 10)


def test_the_page_follows_the_documents_of_an_ended_topic(noc, retrain, store, embedder, corpus, tmp_path):
    retrain(DOCUMENTS, "--embedder", embedder)
    retrain([each for each in DOCUMENTS if each["label"] in ("pay", "trip")], "--force")
    assert noc("versions", store, "--json")["versions"][-1]["changes"]["retired"]
    noc("report", store, "--corpus", corpus, "-o", tmp_path / "page.html")
