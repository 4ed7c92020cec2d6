"""Gives documents the columns that a Python program hands over."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import tee, zip_longest
from typing import Any

import numpy as np

from noc_core.errors import InputError
from noc_core.reading.documents import Document
from noc_core.reading.in_memory import with_column


def are_several(by: Any) -> bool:
    """Tells a dictionary of columns or a pandas frame from one column."""
    return isinstance(by, Mapping) or hasattr(by, "columns")


def named_columns(by: Any) -> dict[str, Iterable[Any]]:
    named = by if are_several(by) else {getattr(by, "name", None) or "value": by}
    return {str(name): values for name, values in named.items()}


def with_columns(documents: Iterable[Document], columns: Mapping[str, Iterable[Any]]) -> Iterator[Document]:
    streams = map(with_column, tee(documents, len(columns)), columns, columns.values())
    for copies in zip(*streams, strict=True):
        yield replace(
            copies[0], columns={name: value for each in copies for name, value in each.columns.items()}
        )


def chosen(documents: Iterable[Document], where: Iterable[Any]) -> Iterator[Document]:
    for document, is_kept in zip_longest(documents, where if isinstance(where, Iterable) else ()):
        if document is None or not isinstance(is_kept, bool | np.bool_):
            raise InputError('where needs True or False for each document, as frame["rating"] == 1 gives.')
        if is_kept:
            yield document
