"""Finding the header row of a CSV or TSV file, and with it the delimiter."""

import csv
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from noc_core.corpus.documents import ReadOptions
from noc_core.corpus.fields import missing_field, plain_name

DELIMITERS = ",;\t|"
# Not found in text: with one column, commas need no quotes.
NO_DELIMITER = "\x1f"


class Header(NamedTuple):
    names: list[str]
    delimiter: str
    first_line: int  # counted from 1
    last_line: int


def find_header(head: Sequence[str], options: ReadOptions, path: str) -> Header:
    """The row, among a file's first lines, that names the text field."""
    rows = [list(_rows(head, delimiter)) for delimiter in DELIMITERS]
    candidates = [header for parsed in rows for header in _candidates(parsed, options)]
    if not candidates:
        widest = max((row for parsed in rows for row in _likely_header(parsed)), key=_width)
        raise missing_field(widest.names, options.text_field, "--text-field", f"{path}:{widest.first_line}")
    header = min(
        candidates, key=lambda row: (not _has_name(row, options.id_field), row.first_line, -len(row.names))
    )
    if len(header.names) == 1:
        return header._replace(delimiter=NO_DELIMITER)
    while not header.names[-1].strip():
        header.names.pop()
    return header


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
        if _has_name(row, options.text_field) and (under_titles or _has_name(row, options.id_field)):
            yield row
        widest_above = max(widest_above, _width(row))


def _likely_header(rows: Sequence[Header]) -> list[Header]:
    """For the message: the first row of several cells that the next row matches, or else the first row."""
    for row, following in pairwise(rows):
        if _width(row) > 1 and len(row.names) == len(following.names):
            return [row]
    return list(rows[:1])


def _width(row: Header) -> int:
    return sum(1 for name in row.names if name.strip())


def _has_name(row: Header, wanted: str) -> bool:
    return plain_name(wanted) in map(plain_name, row.names)
