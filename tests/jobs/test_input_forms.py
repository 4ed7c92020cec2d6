"""However a corpus was saved, and in whatever language, training sees the same words."""

import gzip
import json
import subprocess
import sys

import pytest
from everyday import reviews, write_table
from planted import write_documents

from noc_core.jobs import vocabulary_phase
from noc_core.model.model_file import read_model

DOCUMENTS = [*reviews(30), {"id": "a", "text": 'Été; "frying\npan", café', "label": ""}]


@pytest.fixture(scope="module")
def train(noc, tmp_path_factory):
    def model(*arguments):
        run = tmp_path_factory.mktemp("run")
        noc("train", *arguments, "-o", run, "--sweeps", 2)
        return (run / "model.noc").read_bytes()

    return model


@pytest.fixture(scope="module")
def expected(train, tmp_path_factory):
    return train(write_documents(tmp_path_factory.mktemp("clean") / "clean.jsonl", DOCUMENTS))


@pytest.mark.parametrize(
    ("name", "delimiter", "change"),
    [
        ("comma.csv", ",", lambda data: data.replace(b"\r\n", b"\n")),
        ("tabs.tsv", "\t", lambda data: data),
        ("excel.csv", ";", lambda data: b"\xef\xbb\xbf" + data),
        ("case.csv", ",", lambda data: data.replace(b"id,text", b"ID,Text")),
        ("blanks.csv", ",", lambda data: data.replace(b"\r\n", b"\r\n\r\n,,\r\n")),
        ("title.csv", ";", lambda data: b"Reviews, March;;\r\n;;\r\n" + data + b"Total;;\r\n"),
        ("packed.csv.gz", ",", gzip.compress),
    ],
)
def test_a_table_gives_the_model_of_json_lines(train, expected, tmp_path, name, delimiter, change):
    path = write_table(tmp_path / name, DOCUMENTS, delimiter)
    path.write_bytes(change(path.read_bytes()))
    assert train(path) == expected


def test_so_does_a_folder_of_text_files(train, expected, tmp_path):
    for document in DOCUMENTS:
        (tmp_path / f"{document['id']}.txt").write_text(document["text"], "utf-8")
    assert train(tmp_path, "--file-per-document") == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_needs_its_option(noc, train, expected, tmp_path, encoding):
    path = write_table(tmp_path / "saved.csv", DOCUMENTS)
    path.write_bytes(path.read_bytes().decode().encode(encoding))
    assert "--encoding" in noc("train", path, "-o", tmp_path / "run", exit_code=2).stderr
    assert train(path, "--encoding", encoding) == expected


@pytest.mark.thorough
def test_words_of_any_script_under_cron(tmp_path):
    lines = ["été privé", "e\u0301te\u0301 prive\u0301", "Straße Москва हिन्दी", "机器 学习 很 有趣"]
    (tmp_path / "été.txt").write_text("\n".join(lines), "utf-8")
    command = [sys.executable, "-m", "noc_core"]
    options = {"cwd": tmp_path, "env": {"LANG": "C"}, "check": True, "capture_output": True}
    subprocess.run([*command, "train", "été.txt", "-o", "run", "--sweeps", "1"], **options)
    words = {"été", "privé", "straße", "москва", "हिन्दी", "机器", "学习", "很", "有趣"}
    assert set(read_model(str(tmp_path / "run")).vocabulary) == words
    rows = map(
        json.loads, subprocess.run([*command, "infer", "run", "été.txt"], **options).stdout.splitlines()
    )
    composed, decomposed, *_ = rows
    assert composed["topics"] == decomposed["topics"] != [] and composed["id"] == "été.txt:1"


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("机器学习很有趣", "without spaces"),
        ("Der Zug ist nicht da, und wir haben auf ihn gewartet.", "--language de"),
    ],
)
def test_training_hints_at_the_language(noc, tmp_path, text, hint):
    corpus = write_documents(tmp_path / "corpus.jsonl", [{"text": text}] * 5)
    assert hint in noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 1, "--quiet").stderr


def test_too_large_a_vocabulary_is_refused_before_sampling(noc, small_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary_phase, "MAX_VOCABULARY", 10)
    message = noc("train", small_corpus, "-o", tmp_path, exit_code=2).stderr
    assert "Raise --min-count" in message and "sweeps" not in message
