"""Which slow libraries a command loads."""

import subprocess
import sys

import click
import pytest

from noc_core.cli.main import noc as commands

SLOW = {
    "numpy",
    "scipy",
    "scipy.optimize",
    "sklearn",
    "mrjob",
    "rich",
    "lxml",
    "pymemcache",
    "hdfs",
    "openpyxl",
    "pyspark",
}
PROGRAM = """
import atexit, sys
from noc_core.cli.main import main
atexit.register(lambda: print(*sys.modules, file=sys.__stderr__))
main()
"""


def loaded(*arguments):
    command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return SLOW.intersection(done.stderr.splitlines()[-1].split())


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("--help", ""),
        ("versions --help", ""),
        ("topics {run} --json", "numpy scipy"),
        ("topics {run}", "numpy scipy rich"),
        ("infer {run} {corpus}", "numpy scipy"),
        ("evaluate {run} {corpus}", "numpy scipy"),
        ("breakdown {run} {corpus} --by text", "numpy scipy"),
        ("report {run} --corpus {corpus} -o {folder}/page.html", "numpy scipy"),
    ],
)
def test_a_command_loads_only_what_it_needs(small_run, tmp_path, command, needed):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text('{"text": "b0l0w1 b0l0w2, b0l0w3"}\n')
    arguments = [word.format(run=small_run, corpus=corpus, folder=tmp_path) for word in command.split()]
    assert loaded(*arguments) == set(needed.split())


def test_an_inline_run_does_not_load_spark(small_corpus, tmp_path):
    libraries = loaded("train", small_corpus, "-o", tmp_path, "--sweeps", 1)
    assert "mrjob" in libraries and "pyspark" not in libraries


def test_a_search_that_has_its_index_loads_no_model(small_run, small_corpus, tmp_path):
    search = "search", small_run, small_corpus, "--query", "b0l0w1", "--index", tmp_path / "index"
    assert [loaded(*search), loaded(*search)] == [{"numpy", "scipy"}, {"numpy"}]


def test_the_list_of_commands_is_the_one_that_importing_them_gives():
    context, ours, clicks = click.Context(commands), click.HelpFormatter(), click.HelpFormatter()
    commands.format_commands(context, ours)
    click.Group.format_commands(commands, context, clicks)
    assert ours.getvalue() == clicks.getvalue() and "search" in ours.getvalue()
