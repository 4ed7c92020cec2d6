"""Reads the documents that a Python program hands over."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, zip_longest
from statistics import fmean
from typing import Any

import numpy as np

from noc_core.errors import InputError
from noc_core.reading.documents import MAX_DOCUMENT_CHARACTERS, Document, too_large
from noc_core.reading.formats.json_records import checked_runs
from noc_core.reading.values import as_text
from noc_core.reading.vectors import check_dimensions, checked_vector

_EMPTY_CELLS = ("None", "nan", "<NA>", "NaT")  # as pandas and NumPy spell them
_NO_MORE = object()
_SEQUENCES = (list, tuple, np.ndarray)
_SAMPLED_ITEMS = 100


def as_documents(items: Iterable[Any], embeddings: Iterable[Any] | None = None) -> Iterator[Document]:
    """Each item is a text, a list of runs, a list of words (one run), or a missing value."""
    if not _is_column(items):
        raise InputError(
            f"Expected several documents, and got one {type(items).__name__}. "
            'Give a list of texts, or one column such as frame["text"].'
        )
    if getattr(items, "ndim", 1) > 1:
        raise InputError("Expected one column of documents, and got a table. Give array[:, 0].")
    rest = iter(items)
    head = list(islice(rest, _SAMPLED_ITEMS))
    _check_word_lists([item for item in head if isinstance(item, _SEQUENCES)])
    documents = (_document(item, number) for number, item in enumerate(chain(head, rest)))
    return documents if embeddings is None else _with_vectors(documents, embeddings)


def _with_vectors(documents: Iterable[Document], embeddings: Iterable[Any]) -> Iterator[Document]:
    rows = np.asarray(embeddings) if hasattr(embeddings, "columns") else embeddings
    if not _is_column(rows):
        raise InputError(
            f"embeddings is of type {type(rows).__name__}. Give an array with a row for each document."
        )
    dimensions = 0
    for document, row in zip_longest(documents, rows, fillvalue=_NO_MORE):
        if not isinstance(document, Document) or row is _NO_MORE:
            raise InputError("There are not as many embeddings as documents. Give a row for each.")
        document.vector = checked_vector([] if row is None else row, document.place)
        check_dimensions(document, dimensions := dimensions or len(document.vector))
        yield document


def _is_column(items: object) -> bool:
    """A text, a mapping and a table can be iterated too, but give letters, keys and column names."""
    is_single = isinstance(items, str | bytes | Mapping) or hasattr(items, "columns")
    return hasattr(items, "__iter__") and not is_single


def _is_missing(cell: object) -> bool:
    return not isinstance(cell, str) and str(cell) in _EMPTY_CELLS


def _check_word_lists(lists: list[Any]) -> None:
    """Rows of a table, and lists of sentences, have the type of word lists. A word may hold a space."""
    groups = [(list(chain.from_iterable(lists)), False)]
    if len(set(map(len, lists))) == 1:
        groups += [(list(column), True) for column in zip(*lists, strict=True)]
    for entries, is_column in groups:
        texts = [str(entry) for entry in entries if isinstance(entry, str) and entry]
        if not texts:
            continue
        words = fmean(len(text.split()) for text in texts)
        # Many different entries in one position are a column of texts, even if they are short.
        varied = is_column and len(set(texts)) >= max(5, len(texts) / 10)
        punctuated = fmean(len(text.split()) > 2 and text.endswith((".", "!", "?")) for text in texts) > 0.5
        if words >= (2.5 if varied else 6) or punctuated or fmean(map(len, texts)) >= 50:
            raise InputError(
                f"A document given as a list is read as its words, but these lists hold whole texts, such as "
                f"{max(texts, key=len)[:60]!r}. Join each row's texts into one string, as in "
                'frame["title"] + "\\n\\n" + frame["body"]. If they are words, give each document as [words].'
            )


def with_column(documents: Iterable[Document], column: str, values: Iterable[Any]) -> Iterator[Document]:
    """Gives each document one of the values."""
    if not _is_column(values):
        raise InputError(
            f"Expected a value for each document, and got one {type(values).__name__}. "
            'Give a column, as frame["rating"].'
        )
    for document, value in zip_longest(documents, values, fillvalue=_NO_MORE):
        if not isinstance(document, Document) or value is _NO_MORE:
            raise InputError("There are not as many values as documents. Give one for each.")
        yield replace(document, columns={column: "" if _is_missing(value) else as_text(value)})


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
    if _is_missing(item):
        return Document(str(number), "", place=place)
    raise InputError(f"{place} is of type {type(item).__name__}. Give a string, or a list of runs of words.")
