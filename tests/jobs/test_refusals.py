"""Bad input gives one message that names the cause, exit code 2, and no change to what was there."""

import shutil
import subprocess
import sys

import pytest

from noc_core.filesystems import lock


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (None, "", "no such file"),
        ('{"text": "big cat"}\n{"text": "big dog\n', "", "corpus.jsonl:2"),
        ('{"text": "big cat"}\n{"text": "big dog\n', "--runner local", "corpus.jsonl:2"),
        ("", "", "corpus is empty"),
        ('{"text": "the of and"}\n{"text": "!!!"}\n', "", "corpus is empty"),
        ('{"text": "big cat"}\n', "--min-count 2", "Lower --min-count"),
        ('{"id": "007", "text": "cat"}\n{"id": "007", "text": "dog"}\n', "--reducers 3", "'007' is also at"),
        ('{"text": "big cat"}\n', "--ngram 9", "--ngram is 9"),
        ('{"text": "big cat"}\n', "--model crf-bc --ngram 1", "--ngram"),
    ],
)
def test_a_corpus_that_cannot_be_trained_on(noc, refused, small_corpus, tmp_path, text, options, cause):
    corpus = tmp_path / "corpus.jsonl"
    if text is not None:
        corpus.write_text(text)
    assert cause in refused("train", corpus, "-o", tmp_path / "run", *options.split())
    noc("train", small_corpus, "-o", tmp_path / "run", "--sweeps", 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--seed 1", "--seed 0"), ("--shards 2", "--shards unset"), ("--language de", "other stop words")],
)
def test_a_run_with_other_settings(refused, small_corpus, run, options, cause):
    assert cause in refused("train", small_corpus, "-o", run, *options.split())


def test_a_run_on_another_corpus_of_the_same_size(refused, small_corpus, run, tmp_path):
    other = tmp_path / small_corpus.name
    other.write_text(small_corpus.read_text().replace("rootw1", "rootw2", 1))
    assert "another corpus" in refused("train", other, "-o", run)


def test_a_folder_with_a_model_but_no_run(refused, small_corpus, run):
    (run / "checkpoint.noc").unlink()
    assert "no run to resume" in refused("train", small_corpus, "-o", run)
    assert "is a file" in refused("train", small_corpus, "-o", shutil.copy(run / "model.noc", run / "copy"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[: len(data) // 2], "cut short or damaged"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "cut short or damaged"),
        (lambda data: data.replace(b"noc model ", b"noc model 99", 1), "Upgrade noc"),
        (lambda data: b"", "not a noc model"),
    ],
)
def test_a_damaged_model(refused, small_corpus, run, damage, cause):
    model = run / "model.noc"
    model.write_bytes(damage(model.read_bytes()))
    assert cause in refused("topics", model)
    assert cause in refused("evaluate", run, small_corpus)


def test_what_is_no_model(refused, run, tmp_path):
    assert "no such model" in refused("topics", tmp_path / "absent")
    assert "not a noc model" in refused("topics", run / "checkpoint.noc")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("sweps = 3", "no option 'sweps'"), ("sweeps = 2.5", "2.5"), ("sweeps =", "not valid TOML")],
)
def test_a_bad_config(refused, small_corpus, tmp_path, text, cause):
    (tmp_path / "noc.toml").write_text(text)
    assert cause in refused("train", small_corpus, "-o", tmp_path / "run", "--config", tmp_path / "noc.toml")


def test_a_second_driver_exits_4(small_corpus, run):
    with lock.hold(str(run)):
        command = [sys.executable, "-m", "noc_core", "train", small_corpus, "-o", run]
        second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 4 and "in use by" in second.stderr
