"""Starts the `noc` command."""

import ast
import math
import pkgutil
import signal
import sys
from importlib import import_module, resources
from typing import Any

import click

from noc_core.cli import commands
from noc_core.errors import NocError
from noc_core.terminal import echo, open_streams, printable

_LARGEST = 2**63 - 1


class _Context(click.Context):
    """Refuses the numbers that no option can use, and that slip past click's ranges."""

    def invoke(self, *arguments: Any, **values: Any) -> Any:
        for parameter in self.command.params:
            value = self.params.get(parameter.name or "")
            for each in value if isinstance(value, tuple) else [value]:
                if isinstance(each, float) and math.isnan(each):
                    self.fail(f"{parameter.opts[0]}: {each} is not a number. Give one.")
                if isinstance(each, int) and abs(each) > _LARGEST:
                    self.fail(f"{parameter.opts[0]}: it has too many digits. Give a smaller number.")
        return super().invoke(*arguments, **values)


class _Commands(click.Group):
    """Loads only the command that is asked for."""

    def list_commands(self, context: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(context):
            return None
        command = getattr(import_module(f"{commands.__name__}.{name}"), name)
        command.context_class = _Context
        return command

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """Reads the commands' sources, since importing them all would take a second."""
        summaries = [click.Command(name, help=_docstring(name)) for name in self.list_commands(context)]
        click.Group(commands=summaries).format_commands(context, formatter)

    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except click.ClickException as error:
            error.message = printable(error.message)  # type: ignore[misc]
            raise

    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except NocError as error:
            echo(f"Error: {error}", err=True)
            sys.exit(error.exit_code)


def _docstring(command: str) -> str | None:
    module = ast.parse((resources.files(commands) / f"{command}.py").read_bytes())
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    return ast.get_docstring(functions[command])


@click.group(cls=_Commands)
@click.version_option(package_name="noc")
def noc() -> None:
    """Learn a tree of topics, each with its own phrases. Try `noc demo`."""


def main() -> None:
    # A stopped driver cleans up as it does on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    open_streams()
    noc()
