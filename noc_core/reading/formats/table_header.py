"""Finds the header row of a table, and with it the delimiter."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from noc_core.errors import InputError
from noc_core.reading.documents import MAX_DOCUMENT_CHARACTERS, ReadOptions
from noc_core.reading.fields import missing_field, plain_name

HEADER_SEARCH_LINES = 50
DELIMITERS = ",;\t|"
# Not found in text: with one column, commas need no quotes.
NO_DELIMITER = "\x1f"
NULL = "\\N"  # as Hive and databases write it
# Text that is neither a table with a header nor a document a line.
_OTHER_LAYOUTS = {
    "Hive's text format, with ^A between columns that have no names": r"\A.*\x01",
    "a tagged export of Web of Science": r"^PT [A-Z]\n(AU|AF|TI|CA|GP|BE|BA) ",
    "a tagged export of PubMed": r"^PMID- ?\d+\n[A-Z]{2,4} *- ",
    "a tagged export in RIS": r"^TY  - [A-Za-z]+ *\n+[A-Z][A-Z\d]  -",
    "a tagged export of EndNote": r"^%0 .+\n%[A-Z] ",
}


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    first_line: int  # counted from 1
    last_line: int


def read_head(lines: Iterator[str]) -> list[str]:
    """Takes the lines among which a header is looked for."""
    # The csv module's limit is 128 kB and global. Ours is checked before its own can be reached.
    csv.field_size_limit(max(csv.field_size_limit(), 3 * MAX_DOCUMENT_CHARACTERS))
    head, characters = [], 0
    for line in islice(lines, HEADER_SEARCH_LINES):
        head.append(line)
        characters += len(line)
        if characters > MAX_DOCUMENT_CHARACTERS:
            break
    return head


def refuse_other_layouts(head: Sequence[str], path: str) -> None:
    for layout, pattern in _OTHER_LAYOUTS.items():
        if re.search(pattern, "".join(head), re.MULTILINE):
            raise InputError(
                f"{path}: this is {layout}, which noc does not read. "
                "Export it as CSV or tab-delimited text with a header, and name the column with --text-field."
            )


def find_header(head: Sequence[str], options: ReadOptions, path: str) -> Header:
    """Finds the row, among a file's first lines, that names a text field."""
    readings = [list(_rows(head, delimiter)) for delimiter in DELIMITERS]
    if (header := best_header(readings, options)) is None:
        refuse_other_layouts(head, path)
        raise no_header(readings, options, path)
    if len(header.names) == 1:
        return header._replace(delimiter=NO_DELIMITER)
    while not header.names[-1].strip():
        header.names.pop()
    return header


def best_header(readings: Sequence[Sequence[Header]], options: ReadOptions) -> Header | None:
    """Picks the header. Each reading has the first rows that are not blank, under one delimiter."""
    return min(
        (header for rows in readings for header in _candidates(rows, options)),
        key=lambda row: (not _has_name(row, options.id_field), row.first_line, -len(row.names)),
        default=None,
    )


def no_header(readings: Sequence[Sequence[Header]], options: ReadOptions, path: str) -> InputError:
    widest = max(map(_likely_header, filter(None, readings)), key=_width)
    return missing_field(widest.names, options.text_fields[0], "--text-field", f"{path}:{widest.first_line}")


def shows_header(head: Sequence[str], options: ReadOptions) -> bool:
    """Tells a table from prose, by a row of several cells that names the text or id field."""
    for delimiter in DELIMITERS:
        for number, row in enumerate(_rows(head, delimiter)):
            has_text, has_id = _has_text(row, options), _has_name(row, options.id_field)
            if _width(row) < 2 or not (has_text or has_id):
                continue
            # Prose has lists too, such as "sound, text, images", but with spaces.
            unspaced = f"{delimiter} " not in head[row.first_line - 1]
            if (has_text and (has_id or delimiter == "\t")) or (unspaced and number == 0):
                return True
    return False


def _rows(head: Sequence[str], delimiter: str) -> Iterator[Header]:
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    first_line = 1
    for cells in reader:
        if head[first_line - 1].strip():
            yield Header(cells, delimiter, first_line, reader.line_num)
        first_line = reader.line_num + 1


def _candidates(rows: Sequence[Header], options: ReadOptions) -> Iterator[Header]:
    widest_above = 0
    for row in rows:
        # Titles are narrower than the table. Under a full row, "text" alone is a value, not a name.
        under_titles = widest_above < max(_width(row), 2)
        if _has_text(row, options) and (under_titles or _has_name(row, options.id_field)):
            yield row
        widest_above = max(widest_above, _width(row))


def _likely_header(rows: Sequence[Header]) -> Header:
    """Picks a row for a message: the first of several cells that the next matches, or else the first."""
    matched = (row for row, below in pairwise(rows) if _width(row) > 1 and len(row.names) == len(below.names))
    return next(matched, rows[0])


def _width(row: Header) -> int:
    return sum(1 for name in row.names if name.strip())


def _has_name(row: Header, wanted: str) -> bool:
    return plain_name(wanted) in map(plain_name, row.names)


def _has_text(row: Header, options: ReadOptions) -> bool:
    return any(_has_name(row, name) for name in options.text_fields)
