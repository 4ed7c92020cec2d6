"""noc's results are no documents of a folder, and a fingerprint is of what was read."""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from noc_core.filesystems import files
from noc_core.jobs.vocabulary_phase import VocabularyPlan, map_files
from noc_core.reading.documents import ReadOptions
from noc_core.reading.inputs import find_files, read_inputs
from noc_core.text.stop_words import TextOptions


@pytest.fixture(autouse=True)
def place(small_corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("data")
    shutil.copy(small_corpus, "data/in.jsonl")


@pytest.mark.parametrize(
    "command",
    [
        *(f"infer RUN data --keep label -o data/tagged{end}" for end in (".csv", ".tsv.gz", ".jsonl", "")),
        "topics RUN -o data/topics.csv",
        "topics RUN -o data/topics.json",
        "breakdown RUN data --by label -o data/by.csv",
        "report RUN --corpus data -o data/page.html",
        "search RUN data --query b0l0w1 --index data/index",
    ],
)
def test_a_result_in_the_folder_is_not_read(noc, small_run, command):
    for _ in range(2):
        noc(*command.replace("RUN", str(small_run)).split())
    shutil.copy(small_run / "model.noc", "data/copy.noc")
    assert len(os.listdir("data")) == 3
    for given in ("data", "data/*"):
        assert find_files([given], ReadOptions()) == [os.path.abspath("data/in.jsonl")]


def test_an_older_result_is_read_only_by_its_name():
    header = "id,status,topic,label,weight,topics,phrases,fit,topic_label,text"
    Path("data/old.csv").write_text(f"{header}\n1,empty,,,,,,none,,cat\n")
    Path("data/tickets.jsonl").write_text('{"id": "t", "status": "ok", "topics": ["pets"], "text": "dog"}\n')
    assert [Path(each).name for each in find_files(["data"], ReadOptions())] == ["in.jsonl", "tickets.jsonl"]
    assert [each.text for each in read_inputs(["data/old.csv"], ReadOptions())] == ["cat"]


def test_the_fingerprint_is_of_the_bytes_that_were_read(monkeypatch):
    path, whole = Path("data/in.jsonl"), Path("data/in.jsonl").read_bytes()
    path.write_bytes(part := b"".join(whole.splitlines(keepends=True)[:20]))

    @contextmanager
    def restored_at_its_end(name):
        with open(name, "rb") as stream:

            def read(size):
                if not (data := stream.read(size)):
                    path.write_bytes(whole)
                return data

            yield SimpleNamespace(read=read)

    monkeypatch.setattr(files, "open_binary", restored_at_its_end)
    plan = VocabularyPlan("chunks", [[[str(path), "in"]]], ReadOptions(), TextOptions().rules(), None, 1)
    *_, last = map_files(SimpleNamespace(put=lambda name, _: name), plan, 0)
    assert path.read_bytes() == whole
    assert last.payload == hashlib.sha256(part).digest()


def test_the_file_that_the_shell_sends_the_result_to_is_not_read():
    program = "from noc_core.reading.inputs import list_files; print(*list_files('data'))"
    with open("data/out.txt", "w") as output:
        subprocess.run([sys.executable, "-c", program], stdout=output, check=True)
    assert Path("data/out.txt").read_text() == os.path.abspath("data/in.jsonl") + "\n"
