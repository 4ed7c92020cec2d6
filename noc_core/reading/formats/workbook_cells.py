"""Reads the cells of a workbook as text, through openpyxl, with limits on what it holds in memory.

Its sheet parser is used directly. The public rows fill every gap and trust the declared dimensions, so
a small file can yield billions of blank cells, and a wrong one can hide rows.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS

from noc_core.errors import InputError
from noc_core.reading.archives import check_archive
from noc_core.reading.formats.table_rows import UNSAVED
from noc_core.reading.input_file import InputFile, explained_faults
from noc_core.reading.values import as_text

MAX_SHEET_BYTES = 500_000_000
MAX_ROWS = 1 << 20  # Excel's own
MAX_ROW_BYTES = 4_000_000
# Parts that are held whole: (bytes, tags). A string has four tags.
MAX_STRINGS = (100_000_000, 6_000_000)
MAX_OTHER_PART = (20_000_000, 300_000)

_ROW = re.compile(rb"<(?:\w{1,20}:)?row[\s/>]")
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')
_REMEDY = "Save it again as .xlsx, with no password."


class Sheet(NamedTuple):
    title: str
    hidden: bool
    rows: Iterator[tuple[int, dict[int, str]]]  # the number, and by column the cells that are not blank


@contextmanager
def open_sheets(file: InputFile) -> Iterator[list[Sheet]]:
    with file.open_seekable() as stream:
        with explained_faults(file.name, "Excel workbook", _REMEDY), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and features that are of no use here
            archive = _Package(stream, file.name)
            reader = ExcelReader(stream, read_only=True, data_only=True, keep_links=False)
            reader.archive = archive
            reader.read_manifest()
            if strings := reader.package.find(SHARED_STRINGS):
                archive.check_part(strings.PartName[1:], *MAX_STRINGS)
            reader.read_strings()
            reader.read_workbook()
            apply_stylesheet(archive, reader.wb)
            sheets = [
                Sheet(sheet.name, sheet.state != "visible", _rows(reader, link.target, file.name))
                for sheet, link in reader.parser.find_sheets()
                if link.Type.endswith("/worksheet")
            ]
            if not sheets:
                raise ValueError("no sheet of a known kind")
        yield sheets


def _rows(reader: Any, part: str, name: str) -> Iterator[tuple[int, dict[int, str]]]:
    book = reader.wb
    with explained_faults(name, "Excel workbook", _REMEDY), reader.archive.open(part) as source:
        reader.archive.check_sheet(part)
        digits = _padded_styles(book)
        parser = _SheetParser(
            source, reader.shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        parser.is_stale = bool(_RECALCULATE.search(reader.archive.read(reader.parser.workbook_part_name)))
        for number, cells in parser.parse():
            parser.row_dimensions.clear()
            texts = {cell["column"] - 1: text for cell in cells if (text := _text(cell, digits)).strip()}
            if texts:
                yield number, texts


class _SheetParser(WorkSheetParser):
    """Programs that cannot calculate save a formula with no result, or with 0 and a plea to recalculate."""

    is_stale = False

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            result = element.findtext(VALUE_TAG)
            is_missing = result is None or (not result and element.get("t") != "str")
            if (is_missing and cell["value"] is None) or (self.is_stale and result in ("", "0")):
                cell["value"] = UNSAVED
        return cell


def _text(cell: dict[str, Any], digits: dict[int, int]) -> str:
    value = cell["value"]
    if cell["data_type"] == "e":  # such as #N/A
        return ""
    if isinstance(value, str):
        return as_text(unescape(value))
    text = as_text(value)
    return text.zfill(digits.get(cell["style_id"], 0)) if text.isdigit() else text


def _padded_styles(book: Any) -> dict[int, int]:
    """Finds the styles that show 7 as 007, with their digits."""
    formats = dict(enumerate(book._number_formats, BUILTIN_FORMATS_MAX_SIZE))
    codes = (formats.get(style.numFmtId, "") for style in book._cell_styles)
    return {style: len(code) for style, code in enumerate(codes) if re.fullmatch("0{2,30}", code)}


class _Package(ZipFile):
    """Measures each part before openpyxl parses it."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        super().__init__(stream)
        self._name = name
        check_archive(self, stream, name)

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        self.check_part(name, *MAX_OTHER_PART)
        return super().read(name, pwd)

    def check_part(self, part: str, most_bytes: int, most_tags: int) -> None:
        if sum(block.count(b"<") for block in self._blocks(part, most_bytes)) > most_tags:
            raise self._past_limit(part, f"{most_tags:,} XML tags")

    def check_sheet(self, part: str) -> None:
        rows = 0
        for block in self._blocks(part, MAX_SHEET_BYTES):
            starts = len(_ROW.findall(block))
            rows += starts
            if not starts and len(block) == MAX_ROW_BYTES:
                raise self._past_limit(part, f"{MAX_ROW_BYTES:,} bytes in a row")
            if rows > MAX_ROWS:
                raise self._past_limit(part, f"{MAX_ROWS:,} rows")

    def _blocks(self, part: str, most_bytes: int) -> Iterator[bytes]:
        if self.getinfo(part).file_size > most_bytes:
            raise self._past_limit(part, f"{most_bytes:,} bytes")
        with self.open(part) as source:
            while block := source.read(MAX_ROW_BYTES):
                if b"<!ENTITY" in block:  # these could swell past any limit
                    raise ValueError("it declares XML entities")
                yield block

    def _past_limit(self, part: str, limit: str) -> InputError:
        return InputError(f"{self._name}: its part {part!r} is over the limit of {limit}. Export it as CSV.")
