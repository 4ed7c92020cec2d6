"""Gathers what the running command reads, for the check of what it writes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import click

from noc_core.errors import NocError
from noc_core.filesystems import files
from noc_core.model.model_file import model_path
from noc_core.reading.inputs import list_files
from noc_core.storage.outputs import Folder, check_outputs

# Parameters, of any command, that name something to read.
CORPUS_PARAMETERS = ("inputs", "corpus")
FILE_PARAMETERS = ("config", "stop_words", "extra_stop_words", "guide", "archive")


def guard_outputs(
    written: Mapping[str, str | None], model: str | None = None, folder: Folder | None = None
) -> None:
    """Every command that writes calls this first, as in `guard_outputs({"-o": output}, model)`."""
    context = click.get_current_context()
    values = context.meta | context.params
    named = {option: path for option, path in written.items() if path}
    read = [*_given(values, FILE_PARAMETERS), *([model_path(model)] if model else [])]
    for source in _given(values, CORPUS_PARAMETERS):
        read.append("/dev/stdin" if source == "-" else source)
        # A link in a folder may lead anywhere. The command itself reports an input that cannot be listed.
        if named and source != "-" and files.is_local(source):
            with suppress(NocError):
                read += list_files(source)
    check_outputs(named, read, folder)


def _given(values: dict[str, Any], names: tuple[str, ...]) -> Iterator[str]:
    for value in filter(None, map(values.get, names)):
        yield from [value] if isinstance(value, str) else value
