"""Reads every visible sheet of an Excel workbook that has a text column."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from noc_core.errors import InputError
from noc_core.reading.documents import Document, ReadOptions
from noc_core.reading.fields import find_columns
from noc_core.reading.formats.table_header import HEADER_SEARCH_LINES, Header, best_header, no_header
from noc_core.reading.formats.table_rows import UNSAVED, document_rows
from noc_core.reading.input_file import InputFile
from noc_core.reading.notices import warn_once


def read_workbook(file: InputFile, options: ReadOptions, others: Sequence[str]) -> Iterator[Document]:
    from noc_core.reading.formats.workbook_cells import open_sheets  # late, as openpyxl is slow to load

    found = False
    left_out: list[str] = []
    error: InputError | None = None
    with open_sheets(file) as sheets:
        for sheet in sheets:
            if sheet.hidden:
                left_out.append(f"{sheet.title!r} (hidden)")
                continue
            name = f"{file.name}[{sheet.title}]"
            head = list(islice(sheet.rows, HEADER_SEARCH_LINES))
            rows = [Header(_dense(cells, max(cells) + 1), "", number, number) for number, cells in head]
            header = best_header([rows], options)
            if header is None:
                if rows:
                    left_out.append(f"{sheet.title!r} (no text column)")
                    error = error or no_header([rows], options, name)
                continue
            found = True
            place = f"{name}:{header.first_line}"
            columns = find_columns(header.names, options, others, place, file.partition)
            body = (
                (f"{name}:{number}", row)
                for number, cells in chain(head, sheet.rows)
                if number > header.last_line
                and any(row := _dense(cells, len(header.names)))
                and row != header.names
            )
            for place, row in document_rows(body, header.names, columns):
                if UNSAVED in row and any(row[position] == UNSAVED for position in columns.used):
                    raise InputError(
                        f"{place}: a formula in this row has no saved result. Open the workbook in a "
                        "spreadsheet program, have it recalculate all cells, and save it."
                    )
                yield columns.document(row, place)
    if error and not found:
        raise error
    if left_out:
        warn_once(f"{file.name}: sheets left out: {', '.join(left_out)}.")


def _dense(cells: dict[int, str], width: int) -> list[str]:
    return [cells.get(column, "") for column in range(width)]
