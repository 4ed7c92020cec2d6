"""Reads the values of one column, or the periods of its dates."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from noc_core.breakdown.dates import (
    FIRST_YEAR,
    LAST_YEAR,
    ORDERS,
    PERIODS,
    USUAL_ORDERS,
    YearFirstDoubt,
    is_missing,
    period_number,
    read_date,
)
from noc_core.errors import InputError

MAX_VALUES = 1000
MAX_PERIODS = 20_000
MAX_VALUE_CHARACTERS = 1000
MOST_GRADES = 10  # so few numbers, such as ratings, are compared as categories are

_ORDER_NAMES = {"dmy": "the day first", "mdy": "the month first", "ymd": "the year first"}
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_FLOAT = re.compile(r"-?(0|[1-9]\d*)(\.0+|(\.\d+)?[eE][-+]\d\d?)")
_LARGEST = 1e15  # a float cannot tell larger whole numbers apart


class Column:
    """Dates are read in each order of day and month, until one is ruled out."""

    def __init__(self, name: str, period: str | None = None, date_order: str | None = None) -> None:
        self.name, self.period = name, period
        orders = USUAL_ORDERS if period and not date_order else [date_order or ""]
        self._seen = {order: set[str]() for order in orders}  # the values, in each order that is possible
        self._readings: dict[tuple[tuple[str, str], ...], int] = {}  # pairs of an order and a value
        self._settled_by = f"--date-order {date_order}"
        self._doubt = ""  # the first date whose period depends on the order
        self._is_order_given, self._year_first = date_order is not None, YearFirstDoubt()

    def read(self, text: str, place: str) -> int:
        """Numbers the reading of a cell. Which value that is, `places` tells once all have been read."""
        text = text.strip()
        if len(text) > MAX_VALUE_CHARACTERS:
            raise InputError(
                f"{place}: {self.name!r} has a value of over {MAX_VALUE_CHARACTERS:,} characters. "
                "Give --by a column of categories or dates."
            )
        if self.period and is_missing(text):
            text = ""
        is_date = self.period and text
        values = self._periods(text, place) if is_date else dict.fromkeys(self._seen, one_spelling(text))
        for order, value in values.items():
            self._seen[order].add(value)
            if len(self._seen[order]) > (MAX_PERIODS if self.period else MAX_VALUES):
                raise self._too_many(place)
        return self._readings.setdefault(tuple(values.items()), len(self._readings))

    def values(self) -> list[str]:
        """Lists the values in natural order, with the empty one last."""
        if example := self._year_first.example():
            raise InputError(
                f"{example} may have the year first or last, and no other date in {self.name!r} "
                "settles it. Give --date-order ymd, dmy or mdy."
            )
        if len(self._seen) > 1 and self._doubt:
            raise InputError(
                f"{self._doubt} may have the day or the month first, and no other date in {self.name!r} "
                "settles it. Give --date-order dmy or --date-order mdy."
            )
        return sorted(next(iter(self._seen.values())), key=_natural)

    def places(self) -> list[int]:
        """Gives each reading's place among the `values`."""
        places, order = {value: place for place, value in enumerate(self.values())}, next(iter(self._seen))
        return [places[dict(reading)[order]] for reading in self._readings]

    def positions(self) -> list[float]:
        """Sets dates, years and measurements on an axis. Categories and the empty value have no position."""
        values = list(filter(None, self.values()))
        if self.period:
            return [period_number(value, self.period) for value in values]
        if not all(_NUMBER.fullmatch(value) and abs(float(value)) < _LARGEST for value in values):
            return []
        numbers = list(map(float, values))
        are_years = all(number.is_integer() and FIRST_YEAR <= number <= LAST_YEAR for number in numbers)
        return numbers if are_years or len(numbers) > MOST_GRADES else []

    def _periods(self, value: str, place: str) -> dict[str, str]:
        found = f"{place}: {value[:100]!r}"
        dates = {
            order: read for order in self._seen if (read := read_date(value, order, self._is_order_given))
        }
        if not dates:
            raise self._unreadable(value, found)
        if len(dates) < len(self._seen):
            self._seen = {order: self._seen[order] for order in dates}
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
        if others and len(self._seen) == 1:
            return InputError(
                f"{found} has {_ORDER_NAMES[others[0]]}, but {self._settled_by} puts "
                f"{_ORDER_NAMES[next(iter(self._seen))]}. Write all the dates in one order, "
                "which --date-order may name, or as 2021-03-25."
            )
        remedy = "give --date-order ymd if the year is first" if others else "leave out --period"
        return InputError(
            f"{found} in {self.name!r} is not a date with a year. "
            f"Write it as 2021-03-25, empty the cell, or {remedy}."
        )

    def _too_many(self, place: str) -> InputError:
        if self.period:
            return InputError(
                f"{place}: {self.name!r} has over {MAX_PERIODS:,} {self.period}s. Give a longer --period."
            )
        seen = sorted(filter(None, self._seen[""]))
        dated = all(any(read_date(name, order) for order in USUAL_ORDERS) for name in seen[:5] + seen[-5:])
        remedy = "They look like dates: add --period month." if dated else "Give --by a column with fewer."
        return InputError(f"{place}: {self.name!r} has over {MAX_VALUES:,} different values. {remedy}")


def one_spelling(value: str) -> str:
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
