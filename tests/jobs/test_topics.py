import csv
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from planted import write_documents

from noc_core.cli.topic_tree import print_glimpse
from noc_core.model.arrangement import Arrangement
from noc_core.model.model_file import read_model
from noc_core.storage.blocks import pack

NAME = "=SUM(A1) [red]"
THEMES, PARTS = 3, 30


@pytest.fixture(scope="module")
def large(small_run, tmp_path_factory):
    """Edited into a tree of 94 topics, whose ids are not their positions."""
    model = read_model(str(small_run))
    parents = np.array([-1, *[0] * THEMES, *np.repeat(np.arange(THEMES) + 1, PARTS)])
    size, owners = len(parents), np.arange(len(model.ids)) * 9
    names = ["", *(f"{NAME} {'long ' * 20}{number}" for number in range(1, size))]
    arranged = Arrangement(
        np.arange(size) * 2, parents, names, [""] * size, np.ones(size, bool), np.zeros(size, bool), owners
    )
    path = tmp_path_factory.mktemp("large") / "model.noc"
    path.write_bytes(pack(replace(model, arrangement=arranged)))
    return path


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-m", "noc_core", "topics", *map(str, arguments)], b""
    with subprocess.Popen(
        command, stdout=theirs, env=os.environ | {"LINES": "24", "COLUMNS": "80"}
    ) as process:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen, suppress(OSError):  # which is how a terminal ends
            while chunk := screen.read(4096):
                shown += chunk
    assert process.returncode == 0
    return re.sub(r"\x1b\[[\d;]*m", "", shown.decode())


def ids_in(text):
    return list(map(int, re.findall(r"\[(\d+)\]", text)))


def test_a_large_tree_fits_two_screens(noc, large):
    topics = {topic["id"]: topic for topic in noc("topics", large, "--json")["topics"]}
    text = on_terminal(large)
    lines, shown = text.splitlines(), ids_in(text)
    assert 40 < len(lines) <= 48 and max(map(len, lines)) <= 80 and "--all" in lines[-1] and NAME in text
    assert len(shown) + sum(map(int, re.findall(r"\.\.\. (\d+) more", text))) == len(topics)
    assert {number for number, topic in topics.items() if topic["documents"]} <= set(shown)
    for parent in shown:
        sizes = [topics[number]["documents"] for number in shown if topics[number]["parent"] == parent]
        assert sizes == sorted(sizes, reverse=True)
    assert len(re.findall(r"documents?\)$", "\n".join(lines), re.MULTILINE)) == len(shown)


def test_the_demos_tree_leaves_room_for_the_lines_around_it(noc, large, monkeypatch, capsys):
    topics = noc("topics", large, "--json")["topics"]
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_glimpse(topics)
    assert 30 < len(capsys.readouterr().out.splitlines()) <= 40


@pytest.mark.thorough
@pytest.mark.parametrize("option", ["--all", "--top=8", "--level=2"])
def test_more_can_be_asked_for(large, option):
    assert len(ids_in(on_terminal(large, option))) == 1 + THEMES + THEMES * PARTS


def test_a_small_tree_is_shown_whole(small_run):
    assert on_terminal(small_run) == on_terminal(small_run, "--all")


def test_a_pipe_gets_everything(noc, large):
    topics, text = noc("topics", large, "--json")["topics"], noc("topics", large).stdout
    assert ids_in(text) == [topic["id"] for topic in topics]
    for topic in topics:
        assert f"{topic['label']}  ({topic['documents']} document" in text
        assert f"({topic['tokens']:,} tokens)" in text
        assert ", ".join(phrase["written"] for phrase in topic["phrases"]) in text


@pytest.mark.parametrize(("name", "delimiter"), [("topics.csv", ","), ("topics.tsv", "\t")])
def test_a_table_and_json_hold_the_same(noc, large, tmp_path, name, delimiter):
    described = noc("topics", large, "--level", 1, "--json")
    for output in (name, "topics.json"):
        noc("topics", large, "--level", 1, "-o", tmp_path / output)
    assert json.loads((tmp_path / "topics.json").read_text()) == described
    root, *rows = csv.DictReader((tmp_path / name).read_text().splitlines(), delimiter=delimiter)
    assert (root["parent"], root["documents"], len(rows)) == ("", "150", THEMES)
    for row, topic in zip(rows, described["topics"][1:], strict=True):
        assert row["label"] == f"'{topic['label']}"
        assert all(row[key] == str(topic[key]) for key in ("id", "parent", "level", "documents", "tokens"))
        assert row["words"].split("; ") == [word["text"] for word in topic["words"]]


def test_a_name_runs_as_no_formula_in_any_table(noc, large, tmp_path):
    corpus = write_documents(tmp_path / "in.jsonl", [{"text": "b0l1w0 b0l1w1", "stars": 1}])
    for *command, column in (["infer", "topic_label"], ["breakdown", "--by=stars", "label"]):
        noc(*command, large, corpus, "-o", tmp_path / "out.csv")
        *_, row = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
        assert row[column].startswith(f"'{NAME}")


def test_bad_outputs(noc, small_run, tmp_path):
    for options, cause in [
        ([small_run / "model.noc"], "is also an input"),
        ([tmp_path / "a.xlsx"], "End -o in .json, .csv or .tsv"),
        ([tmp_path / "a.csv", "--json"], "Drop --json"),
    ]:
        assert cause in noc("topics", small_run, "-o", *options, exit_code=2).stderr
    assert not list(tmp_path.iterdir())
