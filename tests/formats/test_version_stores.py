"""Stores whose index has format 1. Never make these again."""

import json
import shutil
from pathlib import Path

import pytest

FORMATS = Path(__file__).parent
FIRST, GROWN = FORMATS / "1" / "corpus.txt", FORMATS / "1" / "grown.txt"


@pytest.fixture
def rolled_back(tmp_path):
    """Trained on FIRST and then on GROWN, rolled back, and edited."""
    return shutil.copytree(FORMATS / "2" / "rolled-back-store", tmp_path / "store")


def listing(noc, store):
    return noc("versions", store, "--json")


def test_an_old_rollback_lasts_through_pruning_edits_and_new_rules(noc, rolled_back, tmp_path):
    (stop_words := tmp_path / "stop.txt").write_text("unheardof\n")
    cron = "--sweeps", 20, "--seed", 3, "--extra-stop-words", stop_words
    for options in (cron, ("--keep", 1), cron):
        assert "rolled back" in noc("retrain", rolled_back, GROWN, *options).stderr
    assert [version["version"] for version in listing(noc, rolled_back)["versions"]] == [3]
    assert json.loads((rolled_back / "store.json").read_text())["format"] == 2
    noc("edit", rolled_back, "--name", "2=Other")
    (other := tmp_path / "other.txt").write_text(FIRST.read_text() * 2)
    noc("retrain", rolled_back, other)
    assert "rolled back" in noc("retrain", rolled_back, GROWN).stderr
    assert listing(noc, rolled_back)["current"] == 5
    assert {"Named", "Other"} < {topic["label"] for topic in noc("topics", rolled_back, "--json")["topics"]}


def test_a_rollback_under_the_first_rules_for_text_lasts(noc, tmp_path):
    store = shutil.copytree(FORMATS / "1" / "unfinished-store", tmp_path / "store")
    # Its one real version becomes the second, rolled back to a first of some other corpus.
    shutil.copytree(store / "versions/000001", store / "versions/000002")
    index = json.loads((store / "store.json").read_text())
    (real,) = index["versions"]
    index["versions"] = [real | {"recipe": "0" * 64}, real | {"version": 2, "previous": 1}]
    (store / "store.json").write_text(json.dumps(index))
    (rejected := tmp_path / "first.txt").write_text("".join(GROWN.read_text().splitlines(True)[:100]))
    assert "rolled back" in noc("retrain", store, rejected).stderr
    assert "Published version 3" in noc("retrain", store, GROWN).stderr


def test_an_old_store_remembers_what_its_model_records(noc, rolled_back):
    before = (rolled_back / "store.json").read_bytes()
    listed = listing(noc, rolled_back)
    assert listed["rejected"] == [2] and (rolled_back / "store.json").read_bytes() == before
    words = {"file": None, "content": ["unheardof"]}
    assert listed["versions"][-1]["settings"] == {"sweeps": 20, "seed": 3, "extra_stop_words": words}
    noc("retrain", rolled_back, GROWN, "--force")
    newest = listing(noc, rolled_back)["versions"][-1]
    assert (newest["start"], newest["settings"]) == ("warm", listed["versions"][-1]["settings"])


def test_a_store_of_the_first_release_remembers_its_shape(noc):
    settings = listing(noc, FORMATS / "1" / "store")["versions"][-1]["settings"]
    assert settings.items() >= {"model": "noc", "depth": 2, "ngram": 2, "min_count": 8}.items()
    assert not settings.keys() & {"stop_words", "extra_stop_words", "language"}
