"""No output lands on an input or in a run or store, and noc deletes only what it made."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from noc_core import TopicModel, load
from noc_core.errors import InputError
from noc_core.storage.layout import is_run, is_store


@pytest.fixture(scope="module")
def small_store(noc, small_corpus, tmp_path_factory):
    store = tmp_path_factory.mktemp("outputs") / "store"
    noc("retrain", store, small_corpus, "--sweeps", 2)
    return store


@pytest.fixture(autouse=True)
def place(run, small_store, small_corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(small_store, "store")
    os.mkdir("data")
    for copy in ("in.jsonl", "data/in.jsonl", "linked.jsonl"):
        shutil.copy(small_corpus, copy)
    shutil.copy("run/model.noc", "model.jsonl")
    Path("noc.toml").write_text("sweeps = 2\n")
    Path("stop.txt").write_text("the\n")
    os.mkdir("links")
    links = {
        "soft": "in.jsonl",
        "index": "store/store.json",
        "alias": "run",
        "links/a.jsonl": "../linked.jsonl",
    }
    for name, target in links.items():
        os.symlink(target, name)
    os.link("in.jsonl", "hard")
    os.link("run/metrics.jsonl", "hard-metrics")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        *[
            (f"retrain store {arguments.format(option)}", cause)
            for option in ("--log-file", "--metrics-file")
            for arguments, cause in [
                ("in.jsonl {} in.jsonl", "also an input"),
                ("in.jsonl absent.jsonl {} ./data/../in.jsonl", "also an input"),
                ("in.jsonl {} soft", "also an input"),
                ("in.jsonl {} hard", "also an input"),
                ("data {} data/in.jsonl", "also an input"),
                ("data {} data/new/log.txt", "also an input"),
                ("d*/**/*.txt {} data/log.txt", "also an input"),
                ("links {} linked.jsonl", "also an input"),
                ("in.jsonl --config noc.toml {} noc.toml", "also an input"),
                ("in.jsonl --stop-words stop.txt {} stop.txt", "also an input"),
                ("in.jsonl {} index", "belongs to"),
                ("in.jsonl {} store/.lock", "belongs to"),
                ("in.jsonl {} store/candidate", "belongs to"),
                ("in.jsonl {} store/versions/000002/model.noc", "belongs to"),
                ("in.jsonl {} alias/checkpoint.noc", "belongs to"),
                ("in.jsonl {} hard-metrics", "hard link"),
            ]
        ],
        ("retrain store in.jsonl --log-file one --metrics-file ./one", "both"),
        ("retrain new in.jsonl --metrics-file new/store.json", "belongs to"),
        ("retrain new in.jsonl --metrics-file new", "needed as a folder"),
        ("retrain run/noc-work/new in.jsonl", "belongs to"),
        ("infer store in.jsonl -o store/store.json", "belongs to"),
        ("infer store in.jsonl -o store/versions/000001/changes.json", "belongs to"),
        ("infer store in.jsonl -o run/metrics.jsonl", "belongs to"),
        ("infer run in.jsonl -o run/store.json", "belongs to"),
        ("infer model.jsonl in.jsonl -o model.jsonl", "also an input"),
        ("infer run data -o data/in.jsonl", "also an input"),
        ("report store -o run/noc-work/page.html", "belongs to"),
        ("train in.jsonl -o store/candidate", "belongs to"),
        ("train in.jsonl -o run/noc-work", "belongs to"),
        ("train run/metrics.jsonl -o run", "is an input"),
        ("demo -o store", "is a store"),
        ("demo -o run", "not the demo's"),
        ("train in.jsonl -o s3a://bucket/run", "hdfs://"),
        ("train in.jsonl -o hdfs:/run", "hdfs://"),
        ("train viewfs://cluster/in.jsonl -o new", "hdfs://"),
        ("retrain abfs://box/store in.jsonl", "hdfs://"),
        ("retrain store in.jsonl --log-file gs://bucket/log", "hdfs://"),
        ("infer run in.jsonl -o file:///out.csv", "hdfs://"),
        ("topics gs://bucket/run", "hdfs://"),
    ],
)
def test_an_output_that_would_lose_something(refused, command, cause):
    assert cause in refused(*command.split())


@pytest.mark.parametrize("path", ["run/checkpoint.noc", "index", "store/versions/000001/model.noc"])
def test_save_spares_runs_and_stores(path):
    with pytest.raises(InputError, match="belongs to"):
        load("run").save(path)


def test_a_run_made_of_links_to_another(refused):
    os.mkdir("clone")
    os.symlink("../run/checkpoint.noc", "clone/checkpoint.noc")
    assert "a link into" in refused("train", "in.jsonl", "-o", "clone")


def test_new_files_beside_a_run_are_allowed(noc):
    for _ in range(2):
        noc("infer", "run", "in.jsonl", "-o", "run/tagged.csv")
        noc("infer", "run", "data/*.jsonl", "-o", "data/tagged.csv")
        noc("infer", "run", "in.jsonl", "-o", "data/store.json")
        noc("report", "store", "-o", "store/report.html")
    assert Path("run/tagged.csv").read_text() == Path("data/tagged.csv").read_text()
    assert [is_run(path) or is_store(path) for path in ("run", "store", "data", "in.jsonl")] == [1, 1, 0, 0]


def test_a_mode_stays_and_a_link_is_written_through(noc):
    Path("private.csv").touch(0o600)
    os.symlink("private.csv", "link.csv")
    noc("infer", "run", "in.jsonl", "-o", "link.csv")
    assert os.path.islink("link.csv") and Path("private.csv").read_text().startswith("id,")
    assert stat.S_IMODE(os.stat("private.csv").st_mode) == 0o600


def plant(folder, names):
    """Returns a check that the files are still there."""
    paths = [Path(folder, name) for name in names.split()]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    return lambda: all(path.read_text() == "mine" for path in paths)


def test_training_leaves_a_users_files(noc):
    intact = plant("own", ".lock noc-work/a noc-work/corpus/a noc-work/chunks/a noc-work/step-000000/a")
    noc("train", "in.jsonl", "-o", "own", "--min-count", 10**6, exit_code=2)
    noc("train", "in.jsonl", "-o", "own", "--sweeps", 2)
    assert intact() and os.listdir("own/noc-work/step-000000") == ["a"]


def test_retraining_leaves_a_users_files(noc):
    intact = plant(
        "store", "a.draft candidate/a candidate/noc-work/a versions/000001/a versions/2024/model.noc"
    )
    noc("retrain", "store", "in.jsonl", "--sweeps", 2, "--seed", 1, "--keep", 1, "--force")
    assert intact() and os.listdir("store/versions/000001") == ["a"]


def test_fit_leaves_a_users_files():
    intact = plant("own", "noc-documents.jsonl")
    TopicModel(sweeps=1, output="own").fit(["big cat", "small dog"])
    assert intact()


def test_the_demo_leaves_a_users_report(refused):
    plant("own", "report.html")
    assert "not the demo's" in refused("demo", "-o", "own")


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], lambda _: b""]
)
def test_a_damaged_model_is_rebuilt(noc, damage):
    model = Path("run/model.noc")
    whole = model.read_bytes()
    model.write_bytes(damage(whole))
    assert "`noc train`" in noc("topics", "run", exit_code=2).stderr
    assert "rebuilt" in noc("train", "in.jsonl", "-o", "run", "--sweeps", 20).stderr
    assert model.read_bytes() == whole
