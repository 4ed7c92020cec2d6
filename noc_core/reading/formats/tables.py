"""Reads CSV and TSV, as spreadsheets and scripts write them."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from noc_core.errors import InputError
from noc_core.reading.documents import MAX_DOCUMENT_CHARACTERS, Document, ReadOptions, too_large
from noc_core.reading.fields import Columns, find_columns
from noc_core.reading.formats.table_header import NO_DELIMITER, NULL, Header, find_header, read_head
from noc_core.reading.formats.table_rows import Row, document_rows
from noc_core.reading.input_file import InputFile
from noc_core.reading.lines import lines_of

_BAD_QUOTE = 'an unclosed or stray quote. Put the cell in quotes, and double each quote inside it ("").'
_ESCAPE = re.compile(r'\\[\\"]')


def read_table(file: InputFile, options: ReadOptions, others: Sequence[str]) -> Iterator[Document]:
    return table_documents(lines_of(file, options.encoding), file, options, others)


def table_documents(
    lines: Iterator[str], file: InputFile, options: ReadOptions, others: Sequence[str]
) -> Iterator[Document]:
    head = read_head(lines)
    if not any(line.strip() for line in head):
        if any(line.strip() for line in lines):
            raise InputError(f"{file.name}:1: no header near the top. Remove the blank lines above it.")
        return
    header = find_header(head, options, file.name)
    columns = find_columns(header.names, options, others, f"{file.name}:{header.first_line}", file.partition)
    rows = _full_rows(_rows(chain(head[header.last_line :], lines), header, file), header, columns)
    for place, cells in document_rows(rows, header.names, columns):
        yield columns.document(cells, place)


def _full_rows(rows: Iterable[Row], header: Header, columns: Columns) -> Iterator[Row]:
    """Yields the rows that are not blank, each with a cell for every column."""
    width = len(header.names)
    text = min(columns.texts)
    needed = max(text, columns.id or 0) + 1
    narrowest, widest = (math.inf, ""), (0, "")  # (cells, place); the widest has something after its text

    for place, cells in rows:
        # With one column, "" is the only way to write an empty document.
        blank = len(cells) != 1 or width > 1
        if blank and not any(cell.strip() for cell in cells):
            continue
        if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{place}: the header has {width} columns but this row has {len(cells)}. Mend or remove "
                f"the row; a cell that holds {header.delimiter!r} or a line break must be in quotes."
            )
        if cells[text].strip() and cells[:width] != header.names:
            if len(cells) < narrowest[0]:
                narrowest = (len(cells), place)
            if len(cells) > widest[0] and any(map(str.strip, cells[text + 1 :])):
                widest = (len(cells), place)
        (most, wide), (least, narrow) = widest, narrowest
        if most > least:  # what follows the text in the wider row may be the rest of that text
            raise InputError(
                f"{wide}: this row has {most} cells but the row at {narrow} has {least}, so a text may be "
                f"cut in two. Give each row all its cells, and quote any that holds {header.delimiter!r}."
            )
        yield place, ["" if cell == NULL else cell for cell in cells[:width]] + [""] * (width - len(cells))


def _rows(lines: Iterator[str], header: Header, file: InputFile) -> Iterator[Row]:
    """Quotes in a cell are doubled, until a row shows that they have a backslash, as Spark writes them."""
    number = header.last_line + 1
    row_lines: list[str] = []
    characters, backslashes = 0, False

    def recorded(source: Iterable[str]) -> Iterator[str]:
        nonlocal characters
        for line in source:
            row_lines.append(line)
            characters += len(line)
            if characters > MAX_DOCUMENT_CHARACTERS + 1:
                raise csv.Error
            yield _ESCAPE.sub(lambda found: found[0].replace('\\"', '""'), line) if backslashes else line

    parse = partial(csv.reader, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    reader = parse(recorded(lines))
    is_tsv = header.delimiter == "\t" or (header.delimiter == NO_DELIMITER and file.extension == ".tsv")
    tabs = len(header.names) - 1
    while True:
        place = f"{file.name}:{number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        # Read in the wrong way, \", ends a cell early, and leaves its closing quote to another.
        is_broken = cells is None or (len(cells) > tabs + 1 and any(cell.endswith('"') for cell in cells))
        if is_broken and not backslashes and any('\\"' in line for line in row_lines):
            reader = parse(recorded(chain(row_lines.copy(), lines)))
            row_lines.clear()
            characters, backslashes = 0, True
            continue
        if characters > MAX_DOCUMENT_CHARACTERS + 1:
            raise too_large(place, "Look for an unclosed quote, or split the document.")
        if cells is None:
            if not (is_tsv and len(row_lines) == 1):
                raise InputError(f"{place}: this row has {_BAD_QUOTE}")
            # Scripts write TSV without quoting, so a cell may begin with a quotation.
            cells = row_lines[0].removesuffix("\n").split(header.delimiter)
        spans_lines = is_tsv and len(row_lines) > 1
        if spans_lines and all(line.count("\t") == tabs for line in row_lines if line != "\n"):
            # Two stray quotes have swallowed whole rows. With one column, a quoted cell looks the same.
            hint = "" if tabs else " If the cell does span lines, rename the file to end in .csv."
            raise InputError(f"{place}: this row has {_BAD_QUOTE}{hint}")
        yield place, cells
        number += len(row_lines)
        row_lines.clear()
        characters = 0
