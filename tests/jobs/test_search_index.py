import os
import shutil
from pathlib import Path

import pytest
from planted import write_documents
from tiers import mostly_thorough

from noc_core.inference import batches
from noc_core.model.kinds import MODEL_KINDS
from noc_core.search import paged, search_index

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture
def search(noc, small_run, small_corpus, tmp_path, monkeypatch):
    """Searches copies with and without the index, compares the answers, and says if it was built."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(small_run / "model.noc", "model.noc")
    shutil.copy(small_corpus, "in.jsonl")

    def run(*options, query="b0l0w1 b0l0w2", model="model.noc", corpus="in.jsonl"):
        command = "search", model, corpus, "--query", query, "--json", *options
        before = os.path.exists("index") and os.stat("index").st_ino
        assert noc(*command, "--index", "index") == noc(*command)
        return os.stat("index").st_ino != before

    return run


def test_one_index_answers_any_query(search, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_DOCUMENTS", 40)
    assert search()
    for query in "B1L0W3", "b0l0w1, zzqx b2l1w4 rootw0", "not b0l0w1 of b0l0w2":
        assert not search("--top", 1, query=query) and not search("--top", 1000, query=query)


@pytest.mark.parametrize("model", mostly_thorough(MODEL_KINDS, quick=["tng"]))
def test_every_model_can_be_indexed(noc, search, model):
    noc("train", "in.jsonl", "-o", "run", "--model", model, "--sweeps", 2, "--topics", 4)
    assert [search(model="run"), search(model="run", query="b0l0w0 b0l0w1 rootw0 rootw0")] == [True, False]


def test_a_query_is_read_by_the_rules_of_the_model(noc, search):
    texts = ["The batteries of phones died", "no battery life", "battery life", "Ёлка in a phone", "", "died"]
    write_documents(Path("in.jsonl"), [{"id": f"é{row}", "text": text} for row, text in enumerate(texts * 5)])
    noc("train", "in.jsonl", "-o", "run", "--sweeps", 2, "--fold-words")
    queries = ["battery of phone", "no batteries", "ЕЛКА", "bat-\ntery life"]
    assert [search(model="run", query=query) for query in queries] == [True, False, False, False]


def test_any_change_of_model_or_corpus_builds_it_again(noc, search):
    search()
    corpus, before = Path("in.jsonl"), os.stat("in.jsonl")
    os.utime(corpus, (0, 0))
    assert not search()
    corpus.write_text(corpus.read_text().replace("b0l0w1", "b0l0w2"))
    os.utime(corpus, (0, 0))
    assert os.stat(corpus).st_size == before.st_size and search()
    assert search("--encoding", "latin-1") and search()
    assert search(corpus=shutil.copy(corpus, "other.jsonl")) and search()  # a name may be part of the ids
    noc("edit", "model.noc", "--drop", 1, "-o", "edited.noc")
    os.replace("edited.noc", "model.noc")
    assert search() and not search()


@pytest.mark.thorough
def test_damage_never_changes_an_answer(search, monkeypatch):
    monkeypatch.setattr(paged, "PAGE", 1024)
    search()
    whole, index, built = Path("index").read_bytes(), Path("index"), []
    for place in [*range(16, len(whole), len(whole) // 25), len(whole) - 8]:
        index.write_bytes(whole[:place] + b"\xff" * 8 + whole[place + 8 :])
        built.append(search())
    assert any(built) and not all(built)  # only what a query reads is checked
    for size in 0, 12, 20, len(whole) // 2, len(whole) - 1:
        index.write_bytes(whole[:size])
        assert search() and index.read_bytes() == whole


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", b"my notes\n", "not a search index"),
        ("newer", b"noc-index 999\n", "Upgrade noc"),
        ("in.jsonl", None, "also an input"),
        ("model.noc", None, "also an input"),
    ],
)
def test_no_other_file_is_replaced(noc, search, name, content, message):
    if content:
        Path(name).write_bytes(content)
    before = Path(name).read_bytes()
    refused = noc("search", "model.noc", "in.jsonl", "--query", "rootw0", "--index", name, exit_code=2)
    assert message in refused.stderr and Path(name).read_bytes() == before


def test_a_build_that_fails_leaves_the_old_index(noc, search, monkeypatch):
    search()
    before, corpus = Path("index").read_bytes(), Path("in.jsonl")
    command = "search", "model.noc", corpus, "--query", "rootw0", "--index", "index"
    assert "no such model" in noc("search", "absent", *command[2:], exit_code=2).stderr
    corpus.write_text('{"text": "rootw0"}\nbroken\n')
    assert "broken JSON" in noc(*command, exit_code=2).stderr

    def read_and_change(*arguments, read=search_index.read_inputs):
        yield from read(*arguments)
        corpus.write_text('{"text": "rootw1"}\n')

    corpus.write_text('{"text": "rootw0"}\n')
    monkeypatch.setattr(search_index, "read_inputs", read_and_change)
    assert "changed while" in noc(*command, exit_code=1).stderr
    assert Path("index").read_bytes() == before


def test_the_kept_index_still_answers(noc, tmp_path):
    """If this fails, raise the index's version and write the file again."""
    kept = FORMATS / "search.index"
    index = shutil.copy(kept, tmp_path)
    model, corpus = FORMATS / "1/pages-store", FORMATS / "1/new-text.jsonl"
    command = "search", model, corpus, "--query", "frying pan", "--json"
    before = os.stat(index).st_ino
    assert noc(*command, "--index", index) == noc(*command) and os.stat(index).st_ino == before
