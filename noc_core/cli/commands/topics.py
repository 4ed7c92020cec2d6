"""`noc topics`."""

from typing import Any

import click

from mrjobs.runners.launch import available_cores
from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import gather, json_option
from noc_core.cli.read_options import read_options
from noc_core.cli.results import write_result
from noc_core.errors import InputError
from noc_core.export.table_formats import DELIMITERS, json_line, output_format, table_lines
from noc_core.export.topic_formats import topic_table
from noc_core.model.model_file import read_model
from noc_core.quotes import EXAMPLES, MOST_EXAMPLES, with_examples
from noc_core.reading.documents import ReadOptions
from noc_core.reading.inputs import read_inputs
from noc_core.topics.descriptions import TOP, describe_topics


@click.command()
@click.argument("model")
@json_option
@click.option("--top", type=click.IntRange(1), help=f"Words, and phrases, for a topic.  [default: {TOP}]")
@click.option("--level", type=click.IntRange(0), help="Stop at this level of the tree.")
@click.option("--all", "whole", is_flag=True, help="On a terminal, do not shorten a large tree.")
@click.option("-o", "--output", metavar="FILE", help="Write .csv, .tsv or .json.")
@click.option("--corpus", multiple=True, metavar="INPUT", help="Quote these documents; may be repeated.")
@click.option(
    "--examples",
    type=click.IntRange(1, MOST_EXAMPLES),
    metavar="N",
    help=f"Quotes for a topic.  [default: {EXAMPLES}, with --corpus]",
)
@read_options
def topics(
    model: str,
    as_json: bool,
    top: int | None,
    level: int | None,
    whole: bool,
    output: str | None,
    corpus: tuple[str, ...],
    examples: int | None,
    **values: Any,
) -> None:
    """Print the tree of topics with their words and phrases. MODEL is a model file, a RUN or a STORE.

    \b
    Examples:
      noc topics runs/reviews --top 5
      noc topics runs/reviews --level 1 -o themes.csv
      noc topics runs/reviews --corpus reviews.csv --examples 2
    """
    guard_outputs({"-o": output}, model)
    extension = output_format(output, [".json"]) if output else ""
    if as_json and extension in DELIMITERS:
        raise InputError(f"{output} names a table, but --json is given. Drop --json, or end -o in .json.")
    if examples and not corpus:
        raise InputError("--examples needs the documents. Add --corpus INPUT.")
    trained, quoted = read_model(model, whole=bool(corpus)), (examples or EXAMPLES) if corpus else 0
    described = describe_topics(trained, top or TOP, level)
    if corpus:
        documents = read_inputs(corpus, gather(ReadOptions, values))
        described = with_examples(described, trained, documents, quoted, available_cores())
    if extension in DELIMITERS:
        write_result(table_lines(*topic_table(described, quoted), extension), output)
    elif as_json or output:
        write_result([json_line({"topics": described})], output)
    else:
        from noc_core.cli.topic_tree import print_tree  # late, as only this needs rich

        print_tree(described, whole or bool(corpus) or top is not None or level is not None)
