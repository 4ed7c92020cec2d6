"""Whatever stops a retrain, readers see a whole version, and the next retrain ends as if nothing had."""

import errno
import gzip
import itertools
import multiprocessing
import os
import re
import shutil
import signal

import pytest
from planted import write_documents

from noc_core.filesystems import local

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
OPTIONS = "--keep", 1, "--sweeps", 2


def in_child(work):
    """Forked, which saves loading the package for each crash."""
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    return child


def before_change(part, action, occurrence=1):
    """Calls `action` when a path that matches `part` is about to appear or to be deleted."""
    matches = itertools.count(1)

    def watched(change):
        def run(*paths):
            if re.search(part, str(paths[-1])) and next(matches) == occurrence:
                action()
            return change(*paths)

        return run

    return {(os, "replace"): watched(os.replace), (local, "remove"): watched(local.remove)}


def retrain_with(store, changes):
    for (module, name), function in changes.items():
        setattr(module, name, function)
    store.retrain(None, *OPTIONS)


@pytest.fixture(scope="module")
def undisturbed(noc, first_version, documents, tmp_path_factory):
    folder = shutil.copytree(first_version, tmp_path_factory.mktemp("undisturbed") / "copy")
    noc("retrain", folder / "store", write_documents(folder / "corpus.jsonl", documents), *OPTIONS)
    return (folder / "store/versions/000002/model.noc").read_bytes()


def assert_recovers(store, first, undisturbed):
    assert store.model() == {1: first, 2: undisturbed}[store.versions()[0]] and store.changes()
    log = store.retrain(None, *OPTIONS).stderr
    assert store.versions() == (2, [2]) and store.model() == undisturbed
    assert [path.name for path in store.path.glob("versions/*")] == ["000002"]
    assert not (store.path / "candidate").exists() and not list(store.path.rglob("*.draft"))
    return log


@pytest.mark.parametrize(
    ("part", "occurrence", "resumes"),
    [
        ("job-fingerprint", 1, False),
        ("chunks/", 1, False),
        ("corpus/shard", 1, False),
        ("step-000000/assignments", 1, True),
        ("checkpoint.noc", 3, True),
        ("step-000001/topics", 1, True),
        ("job-summary", 1, True),
        ("000002/model.noc", 1, True),
        ("store.json", 1, True),
        ("candidate$", 2, False),
        ("store.json", 2, False),
        ("versions/000001", 1, False),
    ],
)
@pytest.mark.thorough
def test_sigkill_at_each_stage(store, documents, undisturbed, part, occurrence, resumes):
    first = store.model()
    write_documents(store.corpus, documents)
    kill = before_change(part, lambda: os.kill(os.getpid(), signal.SIGKILL), occurrence)
    child = in_child(lambda: retrain_with(store, kill))
    child.join()
    assert child.exitcode == -signal.SIGKILL
    assert ("Resuming" in assert_recovers(store, first, undisturbed)) == resumes


@pytest.mark.thorough
@pytest.mark.parametrize("part", ["step-000001/topics", "000002/changes.json", "store.json"])
def test_a_full_disk(store, documents, undisturbed, monkeypatch, part):
    def fail():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    first = store.model()
    for (module, name), function in before_change(part, fail).items():
        monkeypatch.setattr(module, name, function)
    log = store.retrain(documents, *OPTIONS, exit_code=1).stderr
    assert "No space left" in log and "Traceback" not in log and store.versions()[0] == 1
    assert_recovers(store, first, undisturbed)


def test_an_overlapping_run_exits_4_and_disturbs_nothing(noc, store, documents, undisturbed, tmp_path):
    first, context = store.model(), multiprocessing.get_context("fork")
    paused, go_on = context.Event(), context.Event()
    write_documents(store.corpus, documents)
    pause = before_change("store.json", lambda: (paused.set(), go_on.wait(120)))
    child = in_child(lambda: retrain_with(store, pause))
    try:
        assert paused.wait(120)
        assert "in use" in store.retrain(None, "--metrics-file", tmp_path / "noc.prom", exit_code=4).stderr
        assert "in use" in noc("rollback", store.path, 1, exit_code=4).stderr
        assert store.model() == first and not (tmp_path / "noc.prom").exists()
    finally:
        go_on.set()
        child.join()
    assert child.exitcode == 0 and store.model() == undisturbed


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "cut", "exit_code", "cause"),
    [
        ("corpus.jsonl", lambda data: b"", 2, "corpus is empty"),
        ("corpus.jsonl", lambda data: data[:-20], 2, "corpus.jsonl:500"),
        ("corpus.jsonl", lambda data: b"".join(data.splitlines(True)[:100]), 3, "shrank"),
        ("corpus.jsonl.gz", lambda data: gzip.compress(data)[:-500], 2, "cut short"),
    ],
)
def test_an_empty_or_truncated_input(
    noc, store, documents, undisturbed, tmp_path, name, cut, exit_code, cause
):
    first = store.model()
    (tmp_path / name).write_bytes(cut(write_documents(store.corpus, documents).read_bytes()))
    assert cause in noc("retrain", store.path, tmp_path / name, exit_code=exit_code).stderr
    assert store.versions()[0] == 1
    assert_recovers(store, first, undisturbed)


def test_a_first_run_that_fails_leaves_a_store_to_go_on_with(noc, new_store, documents):
    new_store.retrain([], exit_code=2)
    assert "no version yet" in noc("topics", new_store.path, exit_code=2).stderr
    for size in (1, 3, 60):
        new_store.retrain(documents[:size], "--sweeps", 2)
    assert new_store.versions()[0] == 3
