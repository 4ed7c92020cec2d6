"""Counts each topic's documents for each value of a column, or in each period."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from noc_core.breakdown.dates import ORDERS, PERIODS, USUAL_ORDERS, YearFirstDoubt, is_missing, read_date
from noc_core.errors import InputError
from noc_core.export.columns import output_names
from noc_core.inference.batches import document_batches
from noc_core.inference.placements import placements
from noc_core.inference.tagging import tag_batch
from noc_core.model.model import Model
from noc_core.reading.documents import Document
from noc_core.topics.catalogue import Catalogue
from noc_core.topics.labels import label_topics

MAX_VALUES = 1000
MAX_PERIODS = 20_000
MAX_VALUE_CHARACTERS = 1000

_OWN_COLUMNS = ("topic", "label", "documents", "share")
_ORDER_NAMES = {"dmy": "the day first", "mdy": "the month first", "ymd": "the year first"}
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_FLOAT = re.compile(r"-?(0|[1-9]\d*)(\.0+|(\.\d+)?[eE][-+]\d\d?)")


class Breakdown:
    """Holds only counts. Dates are counted in each order of day and month, until one is ruled out."""

    def __init__(
        self, catalogue: Catalogue, column: str, period: str | None = None, date_order: str | None = None
    ) -> None:
        if period not in (None, *PERIODS):
            raise InputError(f"{period!r} is not a period. Give one of {', '.join(PERIODS)}.")
        if date_order not in (None, *ORDERS):
            raise InputError(f"{date_order!r} is not an order of dates. Give one of {', '.join(ORDERS)}.")
        if date_order and not period:
            raise InputError("--date-order is for dates. Add --period, or leave it out.")
        self.column, self.period, self.is_dated = column, period, period is not None
        self.key = output_names([column], _OWN_COLUMNS)[column]  # the column's name in the rows
        self.header = ["topic", "label", self.key, "documents", "share"]
        self._catalogue = catalogue
        orders = USUAL_ORDERS if period and not date_order else [date_order or ""]
        # order -> value -> main topic -> documents
        self._counts = {order: defaultdict[str, Counter[int]](Counter) for order in orders}
        self._settled_by = f"--date-order {date_order}"
        self._doubt = ""  # the first date whose period depends on the order
        self._is_order_given, self._year_first = date_order is not None, YearFirstDoubt()

    def add(self, main_topic: int, value: str, place: str) -> None:
        """`main_topic` is a number in the catalogue; the root's means that nothing fits."""
        for order, name in self._names(value, place).items():
            self._counts[order][name][int(main_topic)] += 1

    def check(self, value: str, place: str) -> None:
        """Refuses what `add` would refuse, so that nobody waits for the topics first."""
        self._names(value, place)

    def values(self) -> list[str]:
        """Lists the values in natural order, with the empty one last."""
        if example := self._year_first.example():
            raise InputError(
                f"{example} may have the year first or last, and no other date in {self.column!r} "
                "settles it. Give --date-order ymd, dmy or mdy."
            )
        if len(self._counts) > 1 and self._doubt:
            raise InputError(
                f"{self._doubt} may have the day or the month first, and no other date in {self.column!r} "
                "settles it. Give --date-order dmy or --date-order mdy."
            )
        return sorted(next(iter(self._counts.values())), key=_natural)

    def counts(self, value: str) -> Counter[int]:
        """Counts the documents with one of the `values`, by main topic."""
        return next(iter(self._counts.values()))[value]

    def rows(self, level: int | None = None) -> list[dict[str, Any]]:
        return list(self.stream_rows(level))

    def stream_rows(self, level: int | None = None) -> Iterator[dict[str, Any]]:
        """Gives the rows in tree order, zeros too. An unsettled order of dates is refused at once."""
        counts = {value: self.counts(value) for value in self.values()}
        totals = {value: counts[value].total() for value in counts}
        places = placements(self._catalogue.tree, label_topics(self._catalogue), level)
        groups = defaultdict(list)
        for main in self._catalogue.depth_first():
            groups[self._catalogue.ids[places[main].topic], places[main].label].append(main)

        def row(topic: int, label: str, value: str) -> dict[str, Any]:
            documents = sum(counts[value][main] for main in groups[topic, label])
            cells = topic, label, value, documents, documents / totals[value]
            return dict(zip(self.header, cells, strict=True))

        return (row(topic, label, value) for topic, label in groups for value in counts)

    def _names(self, value: str, place: str) -> dict[str, str]:
        """Gives the value's name in the rows, for each order of dates that is still possible."""
        value = value.strip()
        if len(value) > MAX_VALUE_CHARACTERS:
            raise InputError(
                f"{place}: {self.column!r} has a value of over {MAX_VALUE_CHARACTERS:,} characters. "
                "Give --by a column of categories or dates."
            )
        if self.period and is_missing(value):
            value = ""
        names = (
            self._periods(value, place)
            if self.period and value
            else dict.fromkeys(self._counts, _one_spelling(value))
        )
        for order, name in names.items():
            counts = self._counts[order]
            if name not in counts:
                if len(counts) >= (MAX_PERIODS if self.period else MAX_VALUES):
                    raise self._too_many(value, place)
                counts[name] = Counter()
        return names

    def _periods(self, value: str, place: str) -> dict[str, str]:
        found = f"{place}: {value[:100]!r}"
        dates = {
            order: read for order in self._counts if (read := read_date(value, order, self._is_order_given))
        }
        if not dates:
            raise self._unreadable(value, found)
        if len(dates) < len(self._counts):
            self._counts = {order: self._counts[order] for order in dates}
            self._settled_by = f"{value!r} at {place}"
        date = next(iter(dates.values()))
        if not self._is_order_given:
            self._year_first.add(value, date, self.period or "", found)
        names = {order: name for order, each in dates.items() if (name := each.period(self.period or ""))}
        if not names:
            longer = next(each for each in PERIODS if date.period(each))
            raise InputError(f"{found} names no {self.period}. Give --period {longer}, or complete the date.")
        if len(set(names.values())) > 1:
            self._doubt = self._doubt or found
        return names

    def _unreadable(self, value: str, found: str) -> InputError:
        others = [order for order in ORDERS if read_date(value, order)]
        if others and value.isdecimal() and not self._is_order_given:
            return InputError(f"{found} does not show its order. Give --date-order {' or '.join(others)}.")
        if others and len(self._counts) == 1:
            return InputError(
                f"{found} has {_ORDER_NAMES[others[0]]}, but {self._settled_by} puts "
                f"{_ORDER_NAMES[next(iter(self._counts))]}. Write all the dates in one order, "
                "which --date-order may name, or as 2021-03-25."
            )
        remedy = "give --date-order ymd if the year is first" if others else "leave out --period"
        return InputError(
            f"{found} in {self.column!r} is not a date with a year. "
            f"Write it as 2021-03-25, empty the cell, or {remedy}."
        )

    def _too_many(self, value: str, place: str) -> InputError:
        if self.period:
            return InputError(
                f"{place}: {self.column!r} has over {MAX_PERIODS:,} {self.period}s. Give a longer --period."
            )
        seen = [name for name in [*self._counts[""], value] if name]
        dated = all(any(read_date(name, order) for order in USUAL_ORDERS) for name in seen[:5] + seen[-5:])
        remedy = "They look like dates: add --period month." if dated else "Give --by a column with fewer."
        return InputError(f"{place}: {self.column!r} has over {MAX_VALUES:,} different values. {remedy}")


def fill_breakdown(
    breakdown: Breakdown, model: Model, documents: Iterable[Document], workers: int = 1
) -> None:
    """Each document must hold the breakdown's column."""

    def checked() -> Iterator[Document]:
        for document in documents:
            breakdown.check(document.columns[breakdown.column], document.place)
            yield document

    for batch in document_batches(model, checked()):
        mains = tag_batch(model, batch, workers).mains
        for document, main in zip(batch.documents, mains, strict=True):
            breakdown.add(main, document.columns[breakdown.column], document.place)


def _one_spelling(value: str) -> str:
    """pandas writes 3 as 3.0 in a column with a gap, and some keyboards give wide digits or loose accents."""
    value = unicodedata.normalize("NFKC" if _NUMBER.fullmatch(value) else "NFC", value)
    if _FLOAT.fullmatch(value) and (number := Decimal(value)) == int(number):
        return str(int(number))
    return value


def _natural(value: str) -> tuple[Any, ...]:
    """Sorts numbers by size, then texts with the numbers in them by size, then the empty value."""
    if _NUMBER.fullmatch(value):
        return 0, Decimal(value), value
    parts = re.split(r"(\d+)", value.casefold())
    return 1 if value else 2, [int(part) if odd % 2 else part for odd, part in enumerate(parts)], value
