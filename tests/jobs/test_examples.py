"""Runs the examples of the README and the docs.

A page's `sh` and `python` blocks, and the `$ ` lines of its `console` blocks, run in order in one folder that
the `workspace` fixture fills. A block under the line `<!-- not run: REASON -->` only has its options checked.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import click
import pandas as pd
import pytest
from everyday import reviews
from planted import write_documents

from noc_core.cli.main import noc as commands

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(
    r"^(<!-- not run: .+? -->\s+)? *```(sh|bash|console|python)\n((?s:.*?))^ *```", re.MULTILINE
)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]
CONTEXT = click.Context(commands)


def examples(page):
    """Whether each is to be run, its language and its code."""
    for excuse, language, code in BLOCK.findall(page.read_text("utf-8")):
        if language != "python":
            code = code.replace("\\\n", " ")
        if language == "console":
            code = "\n".join(line[2:] for line in code.splitlines() if line.startswith("$ "))
        yield not excuse, language, code


def check_options(script):
    """Returns the number of noc's commands in it."""
    lines = re.findall(r"(?:^\s*|/|&& |\$\()noc (\w[^\n|&;>)]*)", script, re.MULTILINE)
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        command = commands.get_command(CONTEXT, name)
        assert command, f"no such command: noc {line}"
        command.make_parser(click.Context(command)).parse_args(arguments)
    return len(lines)


@pytest.fixture(scope="module")
def workspace(noc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    (folder / "corpus").mkdir()
    for name in ("reviews.jsonl", "corpus/reviews.jsonl"):
        write_documents(folder / name, reviews(150))
    table = pd.DataFrame(reviews(150))
    table["rating"], table["date"] = 1 + table.index % 5, pd.date_range("2024-01-01", periods=len(table))
    table["product"] = table.label
    table.to_csv(folder / "reviews.csv", index=False)
    write_documents(folder / "more.jsonl", [{"text": review["text"]} for review in reviews(30, seed=2)])
    write_documents(folder / "held-out.jsonl", reviews(30, seed=1))
    shutil.copytree(ROOT / "conf", folder / "conf")
    noc("train", folder / "reviews.jsonl", "-o", folder / "runs/reviews")
    return folder


def run_examples(page, workspace, tmp_path):
    folder = shutil.copytree(workspace, tmp_path / "workspace")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = []
    for runs, language, code in examples(page):
        if language == "python":
            compile(code, page.name, "exec")
        else:
            check_options(code)
        if runs:
            script.append((language == "python", code))
    # Neighbouring blocks of one language share their variables.
    for is_python, blocks in groupby(script, key=lambda block: block[0]):
        code = "\n".join(code for _, code in blocks)
        shell = [sys.executable, "-c"] if is_python else ["sh", "-ec"]
        result = subprocess.run([*shell, code], cwd=folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, f"{code}\n{result.stderr}"
    return folder


def has_something_to_check(page):
    return any(runs or language == "python" or "noc " in code for runs, language, code in examples(page))


@pytest.mark.parametrize("page", list(filter(has_something_to_check, PAGES)), ids=lambda page: page.name)
@pytest.mark.thorough
def test_a_pages_examples(page, workspace, tmp_path):
    run_examples(page, workspace, tmp_path)


@pytest.mark.thorough
def test_the_walkthrough_reaches_named_themes_a_table_and_a_trend(workspace, tmp_path):
    folder = run_examples(ROOT / "docs/walkthrough.md", workspace, tmp_path)
    table = pd.read_csv(folder / "by-rating.csv").pivot(index="label", columns="rating", values="documents")
    assert (table.loc[["Phones", "Kitchen", "Books"], [1, 2, 3, 4, 5]] == 10).all(axis=None)
    assert all(text in (folder / "trend.html").read_text("utf-8") for text in ("Kitchen", "2024-05"))
    quotes, texts = pd.read_csv(folder / "quotes.csv"), pd.read_csv(folder / "reviews.csv", index_col="id")
    assert all(row.example_3 in texts["text"][row.example_3_id] for row in quotes.itertuples())


@pytest.mark.parametrize("name", commands.list_commands(CONTEXT))
def test_each_command_has_an_example_and_a_place_in_the_docs(noc, name):
    example = re.search(rf"Examples?:\n((?: +.*noc {name}\b.*\n)+)", noc(name, "--help").stdout)
    assert example and check_options(example[1])
    assert f"`noc {name}" in (ROOT / "docs/commands.md").read_text("utf-8")


def test_a_wrong_example_is_caught():
    with pytest.raises(click.NoSuchOption):
        check_options("noc topics run --tpo 3 | head")


def test_version(noc):
    assert re.fullmatch(r"noc, version \d+\.\d+\.\d+\n", noc("--version").stdout)
