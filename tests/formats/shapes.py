"""What a script could rely on: each command's options, the fields of its output, and the Python API.

Run it with a release installed to record that release: python shapes.py FOLDER > shapes.json
"""

import inspect
import json
import sys
from pathlib import Path

import click
from click.testing import CliRunner

import noc_core
from noc_core.cli.main import noc as commands

CORPUS = Path(__file__).parent / "1/grown.txt"


def fields(value, path):
    """Each path through the JSON value, with its type. The items of a list share theirs."""
    if isinstance(value, dict):
        return {field for name, inner in value.items() for field in fields(inner, f"{path}.{name}")}
    if isinstance(value, list):
        return {f"{path}: list", *(field for inner in value for field in fields(inner, f"{path}[]"))}
    if value is None:
        return {path}
    return {path, f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}


def output(*arguments):
    result = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def of_options():
    context = click.Context(commands)
    for name in commands.list_commands(context):
        for option in commands.get_command(context, name).params:
            for flag in option.opts * isinstance(option, click.Option):
                yield f"noc {name} {flag}"
                yield from (f"noc {name} {flag} {choice}" for choice in getattr(option.type, "choices", ()))


def of_outputs(folder):
    run, store = folder / "run", folder / "store"
    output("train", CORPUS, "-o", run, "--sweeps", 20)
    for seed in range(2):
        output("retrain", store, CORPUS, "--sweeps", 20, "--seed", seed, "--force")
    word = CORPUS.read_text().split()[0]
    lines = {
        "topics": output("topics", run, "--json"),
        # A fixed model, since some scores are null when the root has no words.
        "evaluate": output("evaluate", CORPUS.with_name("noc-buddy.noc"), CORPUS, "--json"),
        "infer": output("infer", run, CORPUS, "--tokens"),
        "search": output("search", run, CORPUS, "--query", word, "--json"),
        "versions": output("versions", store, "--json"),
        "metrics": (run / "metrics.jsonl").read_text(),
        "changes": (store / "versions/000001/changes.json").read_text(),
    }
    for name, text in lines.items():
        for line in map(json.loads, text.splitlines()):
            yield from fields(line, f"{name} {line.get('job', '')}".strip())
    output("infer", run, CORPUS, "-o", folder / "tags.csv")
    columns = (folder / "tags.csv").read_text("utf-8-sig").splitlines()[0].split(",")
    yield from (f"infer column {place}: {name}" for place, name in enumerate(columns))


def of_api():
    texts = CORPUS.read_text().splitlines()
    model = noc_core.TopicModel(sweeps=5).fit(texts)
    for name, method in {**vars(noc_core.TopicModel), "load": noc_core.load}.items():
        if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            for place, argument in enumerate(inspect.signature(method).parameters.values()):
                yield f"{name}({argument.name})" + f" at {place}" * (
                    argument.kind is argument.POSITIONAL_OR_KEYWORD
                )
    yield from fields(model.topics_, "topics_")
    yield from (f"to_pyldavis.{name}" for name in model.to_pyldavis(texts))
    shape = model.transform(texts).shape
    yield f"transform has a column for each topic: {shape == (len(texts), len(model.topics_))}"


def shapes(folder):
    return {*of_options(), *of_outputs(folder), *of_api()}


if __name__ == "__main__":
    print(json.dumps(sorted(shapes(Path(sys.argv[1]))), indent=0))
