"""Decides which rows under a table's header are documents: further headers and totals are not."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from noc_core.reading.fields import Columns
from noc_core.reading.notices import warn_once

Row = tuple[str, list[str]]  # the place, and a cell for each column

UNSAVED = "\0"  # stands for a workbook's formula that has no saved result
_TOTAL = re.compile(
    r"(.* )?(sub-?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*|average|mean|count"
    r"|итого|[合总總][计計])( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_AMOUNT = re.compile(rf"[^\w\s]? ?[-+(]?\d[\d.,' \xa0\u202f]*\)? ?[^\w\s]?|{UNSAVED}")


def document_rows(rows: Iterable[Row], names: list[str], columns: Columns) -> Iterator[Row]:
    rows = iter(rows)
    top = list(islice(rows, 2))
    # A header comes again where two exports were concatenated.
    headers = [names, *_further_headers([cells for _, cells in top], names)] if len(names) > 1 else []
    for row, following in pairwise(chain(top, rows, [None])):
        if row is None or row[1] in headers:
            continue
        if len(names) > 1 and _is_summary(row[1], columns, is_last=following is None):
            file = row[0].rpartition(":")[0]
            warn_once(f"{file}: rows of totals, or with no text and no id, are left out.")
        else:
            yield row


def _further_headers(top: list[list[str]], names: Sequence[str]) -> list[list[str]]:
    """Qualtrics spells the names out in a second row, and in CSV adds a third with its own ids."""
    for number, cells in enumerate(top, 1):
        if any(cell.startswith('{"ImportId":') for cell in cells):
            return top[:number]
    restated = [
        name
        for cells in top[:1]
        for name, cell in zip(names, cells, strict=True)
        if name.strip() and cell.replace(" ", "").casefold() == name.replace(" ", "").casefold()
    ]
    return top[:1] if len(restated) > 1 else []


def _is_summary(cells: Sequence[str], columns: Columns, is_last: bool) -> bool:
    text = "".join([cells[position].strip() for position in columns.texts])
    if text and not is_last:
        return False
    identifier = "" if columns.id is None else cells[columns.id].strip()
    if identifier and not _TOTAL.fullmatch(identifier):
        return False
    if not text and columns.id is not None and not identifier:
        return True
    first, *rest = [cell.strip() for cell in cells if cell.strip()] or [""]
    amounts = [bool(_AMOUNT.fullmatch(cell)) for cell in rest]
    if not text:
        # With no id column, only its place tells a bare total from an answer with no comment.
        is_bare_total = is_last and bool(_AMOUNT.fullmatch(first)) and all(amounts)
        return is_bare_total or (bool(_TOTAL.fullmatch(first)) and any(amounts))
    # The text column may hold the caption or a count. A review may well say no more than "average".
    is_caption = first.casefold().rstrip(":") in ("total", "totals", "grand total")
    return is_caption and bool(amounts) and all(amounts)
