"""The `noc` command."""

import pkgutil
import signal
import sys
from importlib import import_module

import click

from noc_core.cli import commands
from noc_core.errors import NocError


class _Commands(click.Group):
    """Loads only the command that is asked for."""

    def list_commands(self, context: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(context):
            return None
        return getattr(import_module(f"{commands.__name__}.{name}"), name)

    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except NocError as error:
            click.echo(f"Error: {error}", err=True)
            context.exit(error.exit_code)


@click.group(cls=_Commands)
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
