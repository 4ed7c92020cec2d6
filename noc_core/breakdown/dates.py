"""Reads dates as people spell them, and finds their periods (docs/tables.md, "Dates")."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

PERIODS = ("day", "week", "month", "quarter", "year")
ORDERS = ("dmy", "mdy", "ymd")
USUAL_ORDERS = ("dmy", "mdy")  # a year of two digits is read first only if the user says so
LONGEST_DATE = 80
FIRST_YEAR, LAST_YEAR = 1000, 2999

_UNIX_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
# A part that differs under the two was not in the text. Both are leap years, and both months are long.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 15)
_NUMBER = re.compile(r"(\d+)(\.\d+)?")
_THREE_NUMBERS = re.compile(r"(?<![\d:])(\d{4}|\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)(?![\d:])\.?")
_DOTTED_TIME = re.compile(r"(?<=\s)(\d\d?)\.(\d\d)(?:\.\d\d)?\b")
_ZONE_NAME = re.compile(r"\([^()]*\)$|\[[^\[\]]*\]$")
_DIVIDER = re.compile(r"(?<=[AP]M) -|[·•|@]")  # as in 10:15 AM - 4 Mar 2021
_DAY_AND_MONTH = re.compile(r"\d\d?[-/. ]\d\d?\.?")
_MONTH_AND_YEAR = re.compile(r"([A-Za-z]{3,9})\.?(?:[-/]| ?['’])(\d\d)")  # Excel shows March 2021 as Mar-21
_QUARTER = re.compile(r"(\d{4})[-/ ]?Q([1-4])|Q([1-4])[-/ ]?(\d{4}|\d\d)", re.IGNORECASE)
_MISSING = {"", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "\\n"}


class PartialDate(NamedTuple):
    year: int
    month: int | None = None
    day: int | None = None
    quarter: int | None = None  # only where the text names one in place of a month

    def period(self, period: str) -> str | None:
        """Returns the period's name, which sorts in time, or None if the date is not that exact."""
        if period == "year":
            return str(self.year)
        if period == "quarter" and (quarter := (self.month + 2) // 3 if self.month else self.quarter):
            return f"{self.year}-Q{quarter}"
        if self.month and period == "month":
            return f"{self.year}-{self.month:02}"
        if not (self.month and self.day):
            return None
        day = date(self.year, self.month, self.day)
        return day.isoformat() if period == "day" else "{}-W{:02}".format(*day.isocalendar())


class _English(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if year >= 100 or century_specified else _full_year(year)


_PARSER = parser.parser(_English())


def is_missing(text: str) -> bool:
    """Knows how R, pandas, spreadsheets and databases write that there is no date."""
    return text.casefold() in _MISSING


def period_number(name: str, period: str) -> int:
    """Numbers a period by its name, so that the next one has the next number."""
    parts = list(map(int, re.findall(r"\d+", name)))
    if period == "day":
        return date.fromisoformat(name).toordinal()
    if period == "week":
        return date.fromisocalendar(parts[0], parts[1], 1).toordinal() // 7
    return parts[0] * {"year": 1, "quarter": 4, "month": 12}[period] + sum(parts[1:])


def read_date(text: str, order: str, is_given: bool = True) -> PartialDate | None:
    """Reads the day as written, in any time zone. `order` is for a date of three numbers, as 03/04/21.

    Only an order that the user has given is applied to 210304 and 21-Mar-04.
    """
    if len(text) > LONGEST_DATE:
        return None
    text = _ZONE_NAME.sub("", " ".join(_DIVIDER.sub(" ", text).split())).strip()
    if is_given and len(text) == 6 and text.isdecimal():
        with suppress(ValueError):
            return _day_of(_in_order(text[:2], text[2:4], text[4:], order))
    try:
        found = _parse(text, order, is_given)
    except (ValueError, ArithmeticError):
        return None
    return found if found and FIRST_YEAR <= found.year <= LAST_YEAR else None


class YearFirstDoubt:
    """Watches a column that is read with the year last for signs that the year is first, as in 21-03-04.

    Nearly every date of three short numbers can be read so. With hyphens that is always a doubt. With
    slashes or dots it is one unless it would spread the column over more years.
    """

    def __init__(self) -> None:
        self._example, self._has_hyphens, self._is_possible = "", False, True
        self._years: tuple[set[int], set[int]] = set(), set()  # with the year first, and as read

    def add(self, text: str, as_read: PartialDate, period: str, example: str) -> None:
        if not self._is_possible:
            return
        if (other := read_date(text, "ymd", is_given=False)) is None:
            self._is_possible = False
            return
        self._years[0].add(other.year)
        self._years[1].add(as_read.year)
        if other.period(period) != as_read.period(period) and not self._example:
            numbers = _THREE_NUMBERS.search(text)
            self._example, self._has_hyphens = example, bool(numbers and numbers[2] == "-")

    def example(self) -> str:
        """Returns the first date that is in doubt, if any is."""
        if not (self._is_possible and self._example):
            return ""
        year_first, as_read = (max(years) - min(years) for years in self._years)
        return self._example if self._has_hyphens or year_first <= as_read else ""


def _parse(text: str, order: str, is_given: bool) -> PartialDate | None:
    if quarter := _QUARTER.fullmatch(text):
        year = _PARSER.info.convertyear(int(quarter[1] or quarter[4]))
        return PartialDate(year, quarter=int(quarter[2] or quarter[3]))
    if month := _MONTH_AND_YEAR.fullmatch(text):
        number = _PARSER.info.month(month[1])
        return PartialDate(_full_year(int(month[2])), number) if number else None
    if digits := _NUMBER.fullmatch(text):
        return _from_number(digits[1], digits[2] or "")
    if numbers := _THREE_NUMBERS.search(text):
        rest = _DOTTED_TIME.sub(r"\1:\2", f"{text[: numbers.start()]} {text[numbers.end() :]}")
        return _from_words(f"{_in_order(numbers[1], numbers[3], numbers[4], order)} {rest.strip()}".strip())
    return None if _DAY_AND_MONTH.fullmatch(text) else _from_words(text, is_given and order == "ymd")


def _full_year(digits: int) -> int:
    """Adds the century by the rule of POSIX, since that of dateutil moves with today's date."""
    return digits + (1900 if digits >= 69 else 2000)


def _in_order(first: str, second: str, third: str, order: str) -> date:
    """Keeps to the order, where dateutil would swap the day and the month of a date that does not fit it."""
    if len(first) == 4:
        order = "ymd"
    parts = dict(zip(order, (first, second, third), strict=True))
    if len(parts["y"]) == 1 or len(parts["d"]) == 4:
        raise ValueError("no year")
    year = int(parts["y"])
    return date(year if len(parts["y"]) == 4 else _full_year(year), int(parts["m"]), int(parts["d"]))


def _from_number(digits: str, fraction: str) -> PartialDate | None:
    size, whole = len(digits), not fraction.strip(".0")
    if size <= 2 and len(fraction) == 5:  # 03.2021
        return PartialDate(*date(int(fraction[1:]), int(digits), 1).timetuple()[:2])
    if size == 4 and whole:
        return PartialDate(int(digits))
    has_century = digits.startswith(("18", "19", "20"))
    if (size == 4 and len(fraction) == 3) or (size == 6 and whole and has_century):  # 2021.03, 202103
        return PartialDate(*date(int(digits[:4]), int(digits[4:] or fraction[1:]), 1).timetuple()[:2])
    if size in (8, 12, 14) and has_century:
        with suppress(ValueError):
            return _day_of(date(int(digits[:4]), int(digits[4:6]), int(digits[6:8])))
    if size == 5:
        return _day_of(_EXCEL_EPOCH + timedelta(int(digits)))
    if size in (9, 10, 12, 13, 16, 19):  # seconds, or their thousandths, millionths or billionths
        return _day_of(_UNIX_EPOCH + timedelta(seconds=int(digits) // 1000 ** ((size - 8) // 3)))
    return None


@lru_cache(4096)  # each order asks in turn
def _from_words(text: str, year_first: bool = False) -> PartialDate | None:
    if text[4:5] == "-":
        with suppress(ValueError):
            return _day_of(datetime.fromisoformat(text))
    one, other = (_PARSER.parse(text, default, ignoretz=True, yearfirst=year_first) for default in _DEFAULTS)
    if one.year != other.year:
        return None
    if one.month != other.month:
        return PartialDate(one.year)
    # A weekday with no day would move both defaults, but never to the same day.
    return PartialDate(one.year, one.month, one.day if one.day == other.day else None)


def _day_of(moment: date) -> PartialDate:
    return PartialDate(moment.year, moment.month, moment.day)
