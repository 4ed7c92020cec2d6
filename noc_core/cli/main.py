"""The `noc` command."""

import signal
import sys

import click

from noc_core.cli.demo import demo
from noc_core.cli.evaluate import evaluate
from noc_core.cli.topics import topics
from noc_core.cli.train import train
from noc_core.errors import NocError


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except NocError as error:
            click.echo(f"Error: {error}", err=True)
            context.exit(error.exit_code)


@click.group(cls=_Commands, commands=[demo, train, topics, evaluate])
@click.version_option(package_name="noc")
def noc() -> None:
    """Learn a tree of topics, each with its own phrases. Try `noc demo`."""


def main() -> None:
    # A stopped driver cleans up as it does on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Words must come out the same under cron, whatever the locale.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    noc()
