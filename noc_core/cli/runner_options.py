"""Options for where and how the jobs run. None of them changes the model."""

import re
from collections.abc import Sequence
from typing import Any

import click

from mrjobs.runners.launch import JobLauncher
from mrjobs.runners.options import RUNNERS
from noc_core.cli.options import field_option, gather, together


class _ListOption(click.Option):
    """May be repeated, or hold several values between commas, as a list in --config does."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> tuple[str, ...]:
        # A setting's value may hold commas too, so only one before the next NAME= ends it.
        comma = r",\s*(?=[\w.-]+=)" if self.name == "jobconf" else ","
        texts = [value] if isinstance(value, str) else value or ()
        return tuple(part.strip() for text in texts for part in re.split(comma, text) if part.strip())


def list_option(name: str, metavar: str, help: str) -> Any:
    return click.option(name, cls=_ListOption, multiple=True, metavar=metavar, help=help)


runner_options = together(
    field_option(JobLauncher, "runner", "Where the jobs run.", type=click.Choice(RUNNERS)),
    field_option(
        JobLauncher,
        "workers",
        "Threads in a task.  [default: all cores inline, else 1]",
        type=click.IntRange(1, 1024),
    ),
    field_option(JobLauncher, "reducers", "Reduce tasks in a job.", type=click.IntRange(1, 1024)),
    list_option("--memcached", "HOST:PORT[,...]", "Servers that cache what every task reads."),
    field_option(JobLauncher, "queue", "Hadoop: the YARN queue.", metavar="NAME"),
    field_option(
        JobLauncher,
        "container_memory",
        "Hadoop: the memory of each task's container.",
        type=click.IntRange(min=512),
        metavar="MB",
    ),
    field_option(
        JobLauncher,
        "python_bin",
        "Hadoop: the interpreter on the nodes.  [default: the archive's, else python3]",
        metavar="COMMAND",
    ),
    field_option(
        JobLauncher, "archive", "Hadoop: a packed environment for nodes that lack noc.", metavar="FILE.tar.gz"
    ),
    list_option("--jobconf", "NAME=VALUE", "Hadoop: any other job setting; may be repeated."),
)


def make_launcher(values: dict[str, Any], inputs: Sequence[str], output: str) -> JobLauncher:
    """`output` is the folder that the jobs will work in."""
    launcher = gather(JobLauncher, values)
    launcher.check_reach(inputs, output)
    return launcher
