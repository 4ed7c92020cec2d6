"""CSV and TSV, as spreadsheets and scripts write them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from noc_core.corpus.documents import MAX_DOCUMENT_CHARACTERS, Document, ReadOptions, too_large
from noc_core.corpus.fields import find_columns
from noc_core.corpus.lines import read_lines
from noc_core.corpus.table_header import Header, find_header
from noc_core.errors import InputError

HEADER_SEARCH_LINES = 50
_QUOTING_REMEDY = 'Put the cell in quotes, and double each quote inside it ("").'


def read_table(path: str, options: ReadOptions) -> Iterator[Document]:
    # The csv module's limit is 128 kB and global. Ours is checked before its own can be reached.
    csv.field_size_limit(max(csv.field_size_limit(), 3 * MAX_DOCUMENT_CHARACTERS))
    lines = read_lines(path, options.encoding)
    head = _read_head(lines)
    if not any(line.strip() for line in head):
        if any(line.strip() for line in lines):
            raise InputError(f"{path}:1: no header near the top. Remove the blank lines above it.")
        return
    header = find_header(head, options, path)
    columns = find_columns(header.names, options, f"{path}:{header.first_line}")
    width = len(header.names)
    needed = max(columns.text, columns.id or 0) + 1

    for place, cells in _rows(chain(head[header.last_line :], lines), header, path):
        # With one column, "" is the only way to write an empty document.
        blank = len(cells) != 1 or width > 1
        if blank and not any(cell.strip() for cell in cells):
            continue
        if width > 1 and cells[:width] == header.names:  # where two exports were concatenated
            continue
        if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{place}: the header has {width} columns but this row has {len(cells)}. Mend or remove "
                f"the row; a cell that holds {header.delimiter!r} or a line break must be in quotes."
            )
        cells += [""] * (width - len(cells))
        yield Document(
            id="" if columns.id is None else cells[columns.id].strip(),
            text=cells[columns.text],
            label=None if columns.label is None else cells[columns.label].strip() or None,
            sublabel=None if columns.sublabel is None else cells[columns.sublabel].strip() or None,
            place=place,
        )


def _read_head(lines: Iterator[str]) -> list[str]:
    head, characters = [], 0
    for line in islice(lines, HEADER_SEARCH_LINES):
        head.append(line)
        characters += len(line)
        if characters > MAX_DOCUMENT_CHARACTERS:
            break
    return head


def _rows(lines: Iterable[str], header: Header, path: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the place where each row starts, and its cells."""
    number = header.last_line + 1
    row_lines: list[str] = []
    characters = 0

    def recorded_lines() -> Iterator[str]:
        nonlocal characters
        for line in lines:
            row_lines.append(line)
            characters += len(line)
            if characters > MAX_DOCUMENT_CHARACTERS + 1:
                raise too_large(f"{path}:{number}", "Look for an unclosed quote, or split the document.")
            yield line

    reader = csv.reader(recorded_lines(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    tabs = len(header.names) - 1 if header.delimiter == "\t" else 0
    while True:
        place = f"{path}:{number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if not (tabs and len(row_lines) == 1 and "expected after" in str(error)):
                raise _bad_quote(place) from None
            # Scripts write TSV without quoting, so a cell may begin with a quotation.
            cells = row_lines[0].removesuffix("\n").split("\t")
        if tabs and len(row_lines) > 1 and all(line.count("\t") == tabs for line in row_lines):
            raise _bad_quote(place)  # two stray quotes have swallowed whole rows
        yield place, cells
        number += len(row_lines)
        row_lines.clear()
        characters = 0


def _bad_quote(place: str) -> InputError:
    return InputError(f"{place}: this row has an unclosed or stray quote. {_QUOTING_REMEDY}")
