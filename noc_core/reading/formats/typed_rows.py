"""Turns the rows of a file that has a schema into documents."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from noc_core.errors import InputError
from noc_core.reading.documents import Document, ReadOptions
from noc_core.reading.fields import find_columns, find_path, nested_names, value_at
from noc_core.reading.input_file import InputFile
from noc_core.reading.values import as_text

Rows = Callable[[list[str]], Iterator[dict[str, Any]]]  # takes the columns that are needed


def typed_documents(
    template: dict[str, Any], rows: Rows, file: InputFile, options: ReadOptions, others: Sequence[str]
) -> Iterator[Document]:
    """The template is the schema in the shape of a record."""
    # Each nested field that is asked for counts as one more column.
    names = list(template)
    paths = [[column] for column in names]
    for wanted in dict.fromkeys([*options.text_fields, options.id_field, *others]):
        if len(path := find_path(template, wanted, file.name) or []) > 1:
            names.append(wanted)
            paths.append(path)
    hints = [inner for inner in nested_names(template) if inner not in names]  # for the message
    columns = find_columns(names + hints, options, others, file.name, file.partition)
    read = {position: path for position, path in enumerate(paths) if position in columns.used}

    cells = [""] * len(names)
    for number, row in enumerate(rows(sorted({path[0] for path in read.values()})), 1):
        place = f"{file.name}:{number}"
        for position, path in read.items():
            value = value_at(row, path)
            if position in columns.texts:
                value = _text(value, options.encoding, f"{place}: the column {names[position]!r}")
            is_time_id = position == columns.id and isinstance(value, datetime)
            cells[position] = str(value) if is_time_id else as_text(value)  # as docs/input.md promises
        yield columns.document(cells, place)


def _text(value: object, encoding: str, where: str) -> str | None:
    if isinstance(value, bytes):  # Impala and older Hive do not mark their strings as such
        try:
            return value.decode(encoding)
        except (UnicodeError, LookupError):
            raise InputError(f"{where} is not {encoding} text. Name its encoding with --encoding.") from None
    if not isinstance(value, str | None):
        raise InputError(f"{where} does not hold strings. Name one that does with --text-field.")
    return value
