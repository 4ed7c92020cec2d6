"""`noc evaluate`."""

import json
from typing import Any

import click

from noc_core.cli.options import gather, json_option, prune_option
from noc_core.cli.read_options import read_options
from noc_core.evaluation import held_out
from noc_core.model.model_file import read_model
from noc_core.reading.inputs import read_inputs
from noc_core.reading.readers import ReadOptions


@click.command()
@click.argument("model")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@json_option
@prune_option
@read_options
def evaluate(model: str, inputs: tuple[str, ...], as_json: bool, prune: int, **values: Any) -> None:
    """Score a model: perplexity on held-out documents, coherence, and the tree.

    \b
    Example:
      noc evaluate runs/reviews held-out.jsonl
    """
    trained = read_model(model, whole=prune == 1)
    scores = held_out.evaluate(trained, read_inputs(inputs, gather(ReadOptions, values)), prune)
    table = "\n".join(f"{name:20}{_shown(value)}" for name, value in scores.items())
    click.echo(json.dumps(scores) if as_json else table)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return " / ".join(map(_shown, value))
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
