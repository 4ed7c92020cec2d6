"""Encodes results in the format that a file's name asks for. No cell can run as a formula."""

import csv
import io
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from noc_core.errors import InputError

DELIMITERS = {".csv": ",", ".tsv": "\t"}

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_SIGNED_NUMBER = re.compile(r"[-+]([0-9]+([.,][0-9]+)*|\.[0-9]+)([eE][-+]?[0-9]+)?%?")


class Datum(str):
    """Marks a cell of the user's own column: unlike an id or a name, it is a number if it reads as one."""


def output_format(path: str, others: Sequence[str] = ()) -> str:
    """Gives the extension, which must be a table's or one of `others`."""
    extension = os.path.splitext(path.lower().removesuffix(".gz"))[1]
    if extension not in (*DELIMITERS, *others):
        raise InputError(
            f"{path}: cannot write {extension or 'a file with no extension'}. "
            f"End -o in {', '.join([*others[:1], '.csv'])} or .tsv (each also .gz)."
        )
    return extension


def json_line(value: object) -> bytes:
    return (_ENCODER.encode(value) + "\n").encode()


def table_lines(
    header: Sequence[str], records: Iterable[Iterable[object]], extension: str
) -> Iterator[bytes]:
    """The header waits for the first record, so input that is refused at once prints nothing."""
    records = iter(records)
    first = next(records, None)
    for record in chain([header], [] if first is None else [first], records):
        line = io.StringIO()
        csv.writer(line, delimiter=DELIMITERS[extension]).writerow(map(_inert, record))
        yield line.getvalue().encode()


def gzipped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
    yield from map(packer.compress, chunks)
    yield packer.flush()


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if not isinstance(cell, str) or (isinstance(cell, Datum) and _SIGNED_NUMBER.fullmatch(cell)):
        return cell
    # Some spreadsheets skip blanks and control characters first.
    start = next((character for character in cell if character.isprintable() and character != " "), "")
    return f"'{cell}" if start in _FORMULA_STARTS or cell.startswith(("\t", "\r")) else cell
