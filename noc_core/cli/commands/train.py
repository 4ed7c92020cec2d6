"""`noc train`."""

from typing import Any

import click

from noc_core.cli.guard import guard_outputs
from noc_core.cli.options import config_option, gather, given_options, quiet_option, settings_options, warn
from noc_core.cli.read_options import read_options
from noc_core.cli.runner_options import make_launcher, runner_options
from noc_core.editing.guide import read_guide
from noc_core.model.settings import Settings
from noc_core.reading.readers import ReadOptions
from noc_core.storage.outputs import Folder
from noc_core.terminal import echo
from noc_core.text.stop_words import TextOptions


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option(
    "-o", "--output", required=True, metavar="RUN", help="The folder for the model and its checkpoint."
)
@settings_options
@read_options
@runner_options
@config_option
@quiet_option
def train(inputs: tuple[str, ...], output: str, quiet: bool, **values: Any) -> None:
    """Train a model, and write RUN/model.noc.

    The same command again resumes the run, or extends it to a higher --sweeps.

    \b
    Example:
      noc train reviews.jsonl -o runs/reviews
    """
    from noc_core.train import run_training  # late, so that a mistyped option is refused at once

    guard_outputs({}, folder=Folder(output))
    settings, options = gather(Settings, values), gather(ReadOptions, values)
    launcher = make_launcher(values, inputs, output)
    warn(settings.unheeded(given_options()) + launcher.unheeded(given_options()))
    text, guide = gather(TextOptions, values), read_guide(values["guide"])
    path = run_training(inputs, output, settings, options, text, launcher, quiet, guide, values["embedder"])
    if not quiet:
        echo(f"The model is {path}. See it with `noc topics` or `noc report`.", err=True)
