"""Documents that a Python program hands over."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from noc_core.corpus.documents import MAX_DOCUMENT_CHARACTERS, Document, too_large
from noc_core.corpus.json_lines import checked_runs
from noc_core.errors import InputError

_SEQUENCES = (list, tuple, np.ndarray)


def as_documents(items: Iterable[Any]) -> Iterator[Document]:
    """Each item is a text, a list of runs, a list of words (one run), or a missing value."""
    # All of these can be iterated, and would pass for a corpus of letters, keys or column names.
    if (
        isinstance(items, str | bytes | Mapping)
        or hasattr(items, "columns")
        or not hasattr(items, "__iter__")
    ):
        raise InputError(
            f"Expected several documents, and got one {type(items).__name__}. "
            'Give a list of texts, or one column such as frame["text"].'
        )
    if getattr(items, "ndim", 1) > 1:
        raise InputError("Expected one column of documents, and got a table. Give array[:, 0].")
    return (_document(item, number) for number, item in enumerate(items))


def _document(item: Any, number: int) -> Document:
    place = f"document {number}"
    if isinstance(item, str):
        if len(item) > MAX_DOCUMENT_CHARACTERS:
            raise too_large(place)
        return Document(str(number), item, place=place)
    if isinstance(item, _SEQUENCES):
        nested = all(isinstance(run, _SEQUENCES) for run in item)
        runs = [list(run) for run in item] if nested else [list(item)]
        return Document(str(number), None, checked_runs(runs, place), place=place)
    if str(item) in ("None", "nan", "<NA>"):  # how pandas and NumPy spell an empty cell
        return Document(str(number), "", place=place)
    raise InputError(f"{place} is of type {type(item).__name__}. Give a string, or a list of runs of words.")
