"""`noc topics`."""

from typing import Any

import click

from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import json_option
from noc_core.cli.results import write_result
from noc_core.errors import InputError
from noc_core.export.table_formats import DELIMITERS, json_line, output_format, table_lines
from noc_core.model.model_file import read_model
from noc_core.topics.descriptions import describe_topics

TOP = 8
_COLUMNS = ["id", "parent", "level", "label", "documents", "tokens", "words", "phrases"]


@click.command()
@click.argument("model")
@json_option
@click.option("--top", type=click.IntRange(1), help=f"Words, and phrases, for a topic.  [default: {TOP}]")
@click.option("--level", type=click.IntRange(0), help="Stop at this level of the tree.")
@click.option("--all", "whole", is_flag=True, help="On a terminal, do not shorten a large tree.")
@click.option("-o", "--output", metavar="FILE", help="Write .csv, .tsv or .json.")
def topics(
    model: str, as_json: bool, top: int | None, level: int | None, whole: bool, output: str | None
) -> None:
    """Print the tree of topics with their words and phrases. MODEL is a model file, a RUN or a STORE.

    \b
    Examples:
      noc topics runs/reviews --top 5
      noc topics runs/reviews --level 1 -o themes.csv
    """
    guard_outputs({"-o": output}, model)
    extension = output_format(output, [".json"]) if output else ""
    if as_json and extension in DELIMITERS:
        raise InputError(f"{output} names a table, but --json is given. Drop --json, or end -o in .json.")
    described = describe_topics(read_model(model, whole=False), top or TOP)
    described = [topic for topic in described if level is None or topic["level"] <= level]
    if extension in DELIMITERS:
        write_result(table_lines(_COLUMNS, map(_cells, described), extension), output)
    elif as_json or output:
        write_result([json_line({"topics": described})], output)
    else:
        from noc_core.cli.topic_tree import print_tree  # late, as only this needs rich

        print_tree(described, whole or top is not None or level is not None)


def _cells(topic: dict[str, Any]) -> list[object]:
    listed = {
        "words": "; ".join(word["text"] for word in topic["words"]),
        "phrases": "; ".join(phrase["written"] for phrase in topic["phrases"]),
    }
    return [listed.get(column, topic[column]) for column in _COLUMNS]
