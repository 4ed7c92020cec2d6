"""Odd numbers, odd text and odd surroundings give a message or a result, never a traceback."""

import json
import os
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner
from planted import write_documents

from noc_core.cli.main import noc as commands

ODD = "\x1b\x07\x7f\x9b\u202e\u2066"


def numeric_options():
    context = click.Context(commands)
    for name in commands.list_commands(context):
        for option in commands.get_command(context, name).params:
            if isinstance(option, click.Option) and option.type.name.startswith(("integer", "float")):
                yield name, option


def test_every_option_refuses_a_number_that_is_none_or_huge(noc):
    for name, option in numeric_options():
        others = [each for each in commands.get_command(None, name).params if each.required]
        required = [
            part for each in others for part in [*each.opts[:1] * isinstance(each, click.Option), "x"]
        ]
        for value in ["9" * 23, "9" * 5000] if "integer" in option.type.name else ["nan"]:
            assert option.opts[0] in noc(name, *required, option.opts[0], value, exit_code=2).stderr


def test_the_largest_number_that_is_let_in(noc, small_run, small_corpus):
    largest = 2**63 - 1
    assert noc("topics", small_run, "--top", largest, "--json")["topics"]
    assert noc("search", small_run, small_corpus, "--query=rootw1", "--top", largest, "--json")["results"]
    assert noc("infer", small_run, small_corpus, "--level", largest).stdout


@pytest.mark.parametrize(
    "text",
    [
        "seed = " + "[" * 5000 + "]" * 5000,
        "seed = " + "{a=" * 5000 + "1" + "}" * 5000,
        "seed = " + "[" * 300 + "]" * 300,
        "seed = 0x" + "f" * 5000,
        'stop-words = "a\\u0000"',
        f'memcached = "127.0.0.1:{"9" * 23}"',
    ],
    ids=range(6),
)
def test_an_extreme_config(refused, small_corpus, tmp_path, text):
    (tmp_path / "noc.toml").write_text(text)
    assert refused("train", small_corpus, "-o", tmp_path / "run", "--config", tmp_path / "noc.toml")


def test_control_characters_are_escaped(noc, tmp_path):
    word, run, log = "a\x9b\u202eb", tmp_path / f"run{ODD}", tmp_path / "log"
    documents = [{"id": f"{ODD}{row}", "tokens": [[word, "cat"], ["dog"]]} for row in range(20)]
    corpus = write_documents(tmp_path / "corpus.jsonl", documents)
    results = [
        *[noc("train", corpus, "-o", run, "--sweeps", 2) for _ in range(2)],
        noc("topics", run),
        noc("search", run, corpus, "--query", "cat"),
        noc("topics", ODD, exit_code=2),
        noc("topics", run, ODD, exit_code=2),
        noc("retrain", tmp_path / "store", ODD, "--log-file", log, exit_code=2),
        noc("infer", run, corpus, "--tokens"),
    ]
    listing = CliRunner().invoke(commands, ["topics", str(run), "--json"]).stdout
    assert not set(ODD) & set("".join(result.output for result in results) + listing + log.read_text())
    assert json.loads(results[-1].stdout.splitlines()[0])["id"] == f"{ODD}0"
    assert word in [entry["text"] for topic in json.loads(listing)["topics"] for entry in topic["words"]]


def start(*arguments, **options):
    command = [sys.executable, "-m", "noc_core", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.thorough
@pytest.mark.parametrize("command", ["topics", "infer", "--version"])
def test_standard_output_that_takes_nothing(small_run, small_corpus, command):
    arguments = [command, small_run, *[small_corpus] * (command == "infer")]
    with open("/dev/full", "w") as full:
        done = start(*arguments, stdout=full)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert "Cannot write standard output: No space left" in done.stderr
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        done = start(*arguments, stdout=pipe)
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize("runner", ["inline", "local"])
@pytest.mark.thorough
def test_glob_characters_in_tmpdir_and_the_run(noc, small_corpus, tmp_path, runner):
    folder = tmp_path / "a [1]*?"
    folder.mkdir()
    options = "--sweeps=1", "--model=lda", "--topics=2", f"--runner={runner}"
    done = start(
        "train", small_corpus, "-o", folder / "[r]", *options, env=os.environ | {"TMPDIR": str(folder)}
    )
    assert done.returncode == 0, done.stderr
    assert noc("topics", folder / "[r]", "--json")["topics"] and os.listdir(folder) == ["[r]"]
