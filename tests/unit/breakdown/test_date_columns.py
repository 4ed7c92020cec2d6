"""What a whole column of dates settles, and what it leaves in doubt."""

from itertools import pairwise

import pytest

from noc_core.breakdown.column import Column
from noc_core.errors import InputError


def read(texts, period, order=None):
    column = Column("date", period, order)
    for text in texts.split(", "):
        column.read(text, "a.csv:2")
    return column


def periods(column, period="month", order=None):
    return read(column, period, order).values()


@pytest.mark.parametrize(
    ("column", "options", "expected"),
    [
        ("21-03-04, 21-03-25", {"order": "ymd"}, ["2021-03"]),
        ("210304, 200325", {"order": "ymd"}, ["2020-03", "2021-03"]),
        ("04/03/21, 25/03/21", {}, ["2021-03"]),
        ("04-Mar-21, 25-Mar-21, 202104", {}, ["2021-03", "2021-04"]),
        ("Mar-21, NA, Dec-99, #N/A", {}, ["1999-12", "2021-03", ""]),
        ("2021-Q1, Q4 2020, 2021-03-31", {"period": "quarter"}, ["2020-Q4", "2021-Q1"]),
        ("2021Q1", {"period": "year"}, ["2021"]),
    ],
)
def test_a_column_is_read(column, options, expected):
    assert periods(column, **options) == expected


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("21-03-04, 21-03-25", "year first or last"),
        ("21/03/04, 21/03/25", "year first or last"),
        ("19-03-01, 21-03-01", "year first or last"),
        ("210304", "does not show its order"),
        ("2021-Q1", "--period quarter"),
    ],
)
def test_a_doubt_gets_a_message(column, message):
    with pytest.raises(InputError, match=message):
        periods(column)


def test_the_spellings_of_a_value_count_as_one():
    column = "2, 2.0, ２, 2.00E+00, 002, 1.10, 1.1, e\u0301, é"
    assert periods(column, period=None) == ["1.1", "1.10", "002", "2", "é"]


@pytest.mark.parametrize(
    ("column", "period", "steps"),
    [
        ("2020-02-28, 2020-03-01, NA", "day", [2]),
        ("2020-12-27, 2020-12-28, 2021-01-04, 2021-01-25", "week", [1, 1, 3]),
        ("2020-12, 2021-01, 2021-04", "month", [1, 3]),
        ("2020-Q4, 2021-Q1, 2022-Q1", "quarter", [1, 4]),
        ("1978, 2016, 2017, ", None, [38, 1]),
        ("1, 2, 5", None, []),
        ("2016, later", None, []),
    ],
)
def test_an_axis_is_true_to_time(column, period, steps):
    assert [later - earlier for earlier, later in pairwise(read(column, period).positions())] == steps
