import json
import shutil

import pytest

from noc_core.filesystems import files
from noc_core.model.model_file import read_model


def test_an_unchanged_corpus_is_left_alone(store):
    before = {path: path.stat().st_mtime_ns for path in store.path.rglob("[!.]*") if path.is_file()}
    store.corpus.touch()
    assert "unchanged" in store.retrain(None, "--workers", 2).stderr
    assert "unchanged" in store.retrain(None, "--from-scratch").stderr
    assert {path: path.stat().st_mtime_ns for path in store.path.rglob("[!.]*") if path.is_file()} == before


@pytest.mark.thorough
def test_keep_and_rollback(noc, store, documents):
    models = {}
    for version in (2, 3, 4):
        store.retrain(documents[: 300 + version], "--keep", 3)
        models[version] = store.model()
    assert store.versions() == (4, [2, 3, 4])
    assert sorted(path.name for path in (store.path / "versions").iterdir()) == ["000002", "000003", "000004"]
    for version in (3, 2):
        noc("rollback", store.path)
        assert store.model() == models[version]
    assert "2, 3, 4" in noc("rollback", store.path, exit_code=2).stderr
    assert "no version 9" in noc("rollback", store.path, 9, exit_code=2).stderr
    assert [line.split()[1] for line in noc("versions", store.path).stdout.splitlines() if "*" in line] == [
        "2"
    ]

    store.retrain(None, "--keep", 1)
    assert store.versions() == (2, [2, 4])
    store.retrain(documents, "--keep", 1)
    assert store.versions() == (5, [5]) and store.changes()["previous"] == 2


def test_a_reader_survives_the_deletion_of_the_version_it_chose(store, documents, monkeypatch):
    def read(path, read=files.read):
        if path.endswith("model.noc"):
            monkeypatch.undo()
            store.retrain(documents, "--keep", 1)
        return read(path)

    monkeypatch.setattr(files, "read", read)
    assert read_model(str(store.path)).documents == store.newest()["documents"] > 300


@pytest.mark.thorough
def test_a_damaged_version_can_be_left_but_not_gone_back_to(noc, store, documents):
    store.retrain(documents[:400])
    (store.path / "versions/000002/model.noc").write_bytes(store.model()[:-9])
    assert "noc rollback" in store.retrain(documents, exit_code=2).stderr
    noc("rollback", store.path)
    assert "damaged" in noc("rollback", store.path, 2, exit_code=2).stderr
    store.retrain()
    assert store.versions()[0] == 3


def test_what_is_no_store(noc, store, small_run, tmp_path):
    run = shutil.copytree(small_run, tmp_path / "run")
    assert "no store.json" in noc("retrain", run, store.corpus, exit_code=2).stderr
    assert "is a file" in noc("retrain", store.corpus, store.corpus, exit_code=2).stderr
    assert "is a store" in noc("train", store.corpus, "-o", store.path, exit_code=2).stderr
    for command in ("versions", "rollback"):
        assert "not a store" in noc(command, tmp_path / "absent", exit_code=2).stderr
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:40], "damaged"),
        (lambda text: text.replace('"current": 1', '"current": 7'), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"format": 99}), "Upgrade noc"),
    ],
)
def test_a_damaged_index_loses_no_version(noc, store, damage, cause):
    index = store.path / "store.json"
    index.write_text(damage(index.read_text()))
    assert cause in store.retrain(exit_code=2).stderr
    assert cause in noc("topics", store.path, exit_code=2).stderr
    assert noc("topics", store.path / "versions/000001", "--json")["topics"]
