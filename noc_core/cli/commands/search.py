"""`noc search`."""

import json
from typing import Any

import click

from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import gather, json_option
from noc_core.cli.read_options import read_options
from noc_core.model.model_file import read_model
from noc_core.reading.inputs import read_inputs
from noc_core.reading.readers import ReadOptions
from noc_core.search import ranking
from noc_core.search.search_index import search_with_index
from noc_core.terminal import one_line


@click.command()
@click.argument("model")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option(
    "--query", required=True, metavar="TEXT", help="Adjacent words are a phrase; a comma parts them."
)
@click.option("--top", default=10, show_default=True, type=click.IntRange(1), help="Documents to show.")
@click.option(
    "--index", metavar="FILE", help="Answer from this index; build it first if it is missing or stale."
)
@json_option
@read_options
def search(
    model: str, inputs: tuple[str, ...], query: str, top: int, index: str | None, as_json: bool, **values: Any
) -> None:
    """Rank documents by the likelihood of a query: those that hold it, then those on its topic.

    \b
    Examples:
      noc search runs/reviews reviews.jsonl --query "battery life"
      noc search runs/reviews reviews.jsonl --query "battery life" --index reviews.index
    """
    options = gather(ReadOptions, values)
    if index:
        guard_outputs({"--index": index}, model)
        results = search_with_index(index, model, inputs, options, query, top)
    else:
        results = ranking.search(read_model(model), read_inputs(inputs, options), query, top)
    if as_json:
        click.echo(json.dumps({"results": [result._asdict() for result in results]}))
        return
    for name, score, snippet in results:
        click.echo(f"{score:9.2f}  {name if name.isprintable() else ascii(name)}\t{one_line(snippet)}")
