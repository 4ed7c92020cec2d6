import json
import shutil
from pathlib import Path

import pytest
from planted import planted_documents, source_of, write_documents

from noc_core.model.model_file import model_path


class Store:
    """A store, and the one corpus file that it is retrained on."""

    OPTIONS = ("--sweeps", 50, "--workers", 1)

    def __init__(self, noc, folder):
        self._noc, self.path, self.corpus = noc, folder / "store", folder / "corpus.jsonl"

    def arguments(self, *options):
        return ["retrain", self.path, self.corpus, *self.OPTIONS, *options]

    def retrain(self, documents=None, *options, exit_code=0):
        if documents is not None:
            write_documents(self.corpus, documents)
        return self._noc(*self.arguments(*options), exit_code=exit_code)

    def topics(self):
        return {topic["id"]: topic for topic in self._noc("topics", self.path, "--json")["topics"]}

    def meanings(self):
        return {topic_id: source_of(topic) for topic_id, topic in self.topics().items()}

    def versions(self):
        listing = self._noc("versions", self.path, "--json")
        return listing["current"], [entry["version"] for entry in listing["versions"]]

    def newest(self):
        return self._noc("versions", self.path, "--json")["versions"][-1]

    def model(self):
        return Path(model_path(str(self.path))).read_bytes()

    def changes(self):
        return json.loads(Path(model_path(str(self.path))).with_name("changes.json").read_text())


@pytest.fixture(scope="session")
def documents():
    """The first version of `store` has the first 300."""
    return list(planted_documents(3, 2, 500, length=40))


@pytest.fixture(scope="session")
def first_version(noc, documents, tmp_path_factory):
    store = Store(noc, tmp_path_factory.mktemp("first"))
    store.retrain(documents[:300])
    return store.path.parent


@pytest.fixture
def store(noc, first_version, tmp_path):
    return Store(noc, shutil.copytree(first_version, tmp_path / "copy"))


@pytest.fixture
def new_store(noc, tmp_path):
    return Store(noc, tmp_path)


@pytest.fixture(scope="session")
def make_store(noc):
    return lambda folder: Store(noc, folder)
