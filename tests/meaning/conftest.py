import json

import pytest
from planted import write_documents
from toy_embedder import requests, write_embedder

from noc_core.meaning import embedder as embedders


@pytest.fixture(autouse=True)
def new_process(monkeypatch):
    """Each test starts with no embedder loaded, and can call this to forget them again."""
    monkeypatch.delenv(embedders.VARIABLE, raising=False)
    embedders._OPEN.clear()
    return embedders._OPEN.clear


@pytest.fixture(scope="session")
def embedder(tmp_path_factory):
    return write_embedder(tmp_path_factory.mktemp("embedder"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_documents(tmp_path_factory.mktemp("corpus") / "requests.jsonl", requests(400))


@pytest.fixture(scope="session")
def strangers(tmp_path_factory):
    """Texts on the same subjects, with no word of the corpus."""
    return write_documents(tmp_path_factory.mktemp("corpus") / "new.jsonl", requests(40, 1, ["zu"]))


@pytest.fixture(scope="session")
def run(noc, corpus, embedder, tmp_path_factory):
    run = tmp_path_factory.mktemp("meaning") / "run"
    noc("train", corpus, "-o", run, "--embedder", embedder, "--shards", 2, "--themes", 4)
    return run


@pytest.fixture(scope="session")
def tags(noc):
    def infer(model, corpus, *options):
        lines = noc("infer", model, corpus, "--keep", "label", *options).stdout.splitlines()
        return list(map(json.loads, lines))

    return infer


@pytest.fixture(scope="session")
def themes(tags):
    """Gives each (subject, first-level topic) that the documents have."""
    return lambda *arguments: {(row["label"], row.get("topic")) for row in tags(*arguments, "--level", 1)}
