"""Damage is found, and the remedy that the message names works."""

import re
import shlex

import pytest


def flip(path):
    data = path.read_bytes()
    path.write_bytes(data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "harm"), [("model", flip), ("model", lambda path: path.unlink()), ("arrivals", flip)]
)
def test_a_store_of_one_version_is_mended_from_scratch(noc, store, tmp_path, name, harm):
    ids, gauges = set(store.topics()), tmp_path / "noc.prom"
    harm(store.path / f"versions/000001/{name}.noc")
    message = store.retrain(None, "--metrics-file", gauges, exit_code=2).stderr
    assert "--from-scratch" in message and "rollback" not in message
    assert re.search(r"^noc_model_whole.* 0\.0$", gauges.read_text(), re.MULTILINE)
    assert "noc_model_version" not in gauges.read_text()

    store.retrain(None, "--from-scratch", "--metrics-file", gauges)
    assert re.search(r"^noc_model_whole.* 1\.0$", gauges.read_text(), re.MULTILINE)
    assert set(store.topics()) == ids if name == "arrivals" else min(set(store.topics()) - {0}) > max(ids)
    assert "unchanged" in store.retrain().stderr
    noc("report", store.path, "-o", tmp_path / "report.html")


@pytest.mark.thorough
@pytest.mark.parametrize("roll_back", [True, False])
def test_an_earlier_version_hands_its_ids_on(noc, store, documents, roll_back):
    ids = set(store.topics())
    store.retrain(documents[:320])
    flip(store.path / "versions/000002/model.noc")
    message = store.retrain(exit_code=2).stderr
    if roll_back:
        noc(*shlex.split(re.search(r"`noc (rollback .*?)`", message)[1]))
    store.retrain(None, *["--from-scratch"] * (not roll_back))
    assert store.versions()[0] == 3 and store.changes()["previous"] == 1
    assert len(ids & set(store.topics())) > len(ids) / 2


@pytest.mark.thorough
@pytest.mark.parametrize("part", ["attempt", "checkpoint.noc", "noc-work/corpus/shard-*"])
def test_damaged_unfinished_work_starts_again(store, documents, part):
    store.retrain(documents[:100], exit_code=3)
    next((store.path / "candidate").glob(part)).write_bytes(b"\xff")
    store.retrain(None, "--force")
    assert store.versions()[0] == 2
