"""Standard input, several text fields and a run inside its corpus, through the commands."""

import json
import os
import subprocess
import sys

import pytest
from everyday import reviews
from planted import write_documents

from noc_core.model.model_file import read_model


@pytest.mark.parametrize(
    "command",
    [
        "train - -o run --sweeps 1 --runner local",
        "retrain store - --sweeps 1",
        "infer MODEL - -o tags.csv",
        "evaluate MODEL -",
        "search MODEL - --query WORD",
        "report MODEL --corpus - -o page.html",
    ],
)
@pytest.mark.thorough
def test_commands_read_standard_input_and_leave_no_copy(small_run, small_corpus, tmp_path, command):
    (scratch := tmp_path / "scratch").mkdir()
    known = {"MODEL": str(small_run), "WORD": read_model(str(small_run)).vocabulary[0]}
    done = subprocess.run(
        [sys.executable, "-m", "noc_core", *(known.get(word, word) for word in command.split())],
        input=small_corpus.read_bytes(),
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("in_config", [False, True])
def test_every_text_field_is_read(noc, tmp_path, in_config):
    records = [{"title, short": "frying pan", "data": {"text": "battery life"}}] * 3
    (config := tmp_path / "noc.toml").write_text('text-field = ["title, short", "data.text"]')
    options = ["--config", config] if in_config else ["--text-field=title, short", "--text-field=data.text"]
    corpus = tmp_path / "nested.json"
    corpus.write_text(json.dumps(records))
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 1, *options)
    assert set(read_model(str(tmp_path / "run")).vocabulary) == {"frying", "pan", "battery", "life"}


@pytest.mark.parametrize("pattern", ["", "*", "**/*.jsonl"])
def test_a_run_inside_its_corpus_is_not_read(noc, tmp_path, pattern):
    write_documents(tmp_path / "reviews.jsonl", reviews(30))
    models = []
    for _ in range(2):
        noc("train", tmp_path / pattern, "-o", tmp_path / "run", "--sweeps", 1)
        models.append((tmp_path / "run" / "model.noc").read_bytes())
    assert models[0] == models[1]
