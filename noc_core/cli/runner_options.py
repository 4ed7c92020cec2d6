"""Options for where and how the jobs run. None of them changes the model."""

from collections.abc import Sequence
from typing import Any

import click

from mrjobs.launch import JobLauncher
from noc_core.cli.options import field_option, together

runner_options = together(
    field_option(JobLauncher, "runner", "Where the jobs run.", type=click.Choice(["inline", "local"])),
    field_option(
        JobLauncher,
        "workers",
        "Threads in a map task.  [default: all cores inline, else 1]",
        type=click.IntRange(1, 1024),
    ),
    field_option(JobLauncher, "reducers", "Reduce tasks in a job.", type=click.IntRange(1, 1024)),
)


def make_launcher(values: dict[str, Any], inputs: Sequence[str], output: str) -> JobLauncher:
    return JobLauncher(values["runner"], values["workers"], values["reducers"])
