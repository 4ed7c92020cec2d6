from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from noc_core.breakdown.dates import ORDERS, PartialDate, read_date

SPELLINGS = [
    "%Y-%m-%d",
    "%Y-%m-%dT23:59:00Z",
    "%Y-%m-%dT00:10:00.123+05:30",
    "%Y-%m-%d 23:00:00 UTC",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d %B %Y",
    "%b %d, %Y",
    "%d-%b-%y",
    "%A, %B %d, %Y at 10:15 pm",
    "%a, %d %b %Y 23:00:00 -0800 (PST)",
    "%a %b %d 10:00:00 +0000 %Y",
    "10:15 AM · %b %d, %Y",
    "10:15 AM - %d %b %Y",
    "%d/%m/%Y",
    "%d.%m.%y 10.15",
    "%d-%m-%y 10:15 PM",
]


@given(st.dates(date(1969, 1, 1), date(2068, 12, 31)))
def test_every_spelling_gives_the_day(day):
    expected = PartialDate(day.year, day.month, day.day)
    for spelling in SPELLINGS:
        assert read_date(day.strftime(spelling), "dmy") == expected, spelling
    assert (
        read_date(day.strftime("%m/%d/%y"), "mdy") == read_date(day.strftime("%y-%m-%d"), "ymd") == expected
    )


@pytest.mark.parametrize("text", ["1614852900", "1614852900.5", "1614852900000", "44259", "44259.75"])
def test_counts_of_seconds_and_days(text):
    assert read_date(text, "mdy") == PartialDate(2021, 3, 4)


@pytest.mark.parametrize("text", ["2021-03", "March 2021", "03/2021", "3.2021", "202103"])
def test_a_missing_day_stays_missing(text):
    assert read_date(text, "dmy") == PartialDate(2021, 3)


@pytest.mark.parametrize(
    "text", ["March 4", "3/4", "10:30", "5", "4.5", "Monday", "2021-13-01", "31/02/2021", "1.2.3", "n/a"]
)
def test_what_is_no_date(text):
    assert [read_date(text, order) for order in ORDERS] == [None] * 3


def test_periods():
    day = read_date("2021-01-03", "dmy")
    assert list(map(day.period, ["day", "week", "month", "year"])) == [
        "2021-01-03",
        "2020-W53",
        "2021-01",
        "2021",
    ]
    assert read_date("2021", "dmy").period("month") is None


@given(st.lists(st.sampled_from([*"0129-/.:,+ TZ²", "Mar", "Mon", "2021", "e9", "pm", "9" * 30, "nan"])))
def test_odd_text_is_no_date_or_one_that_reads_back(parts):
    if found := read_date("".join(parts), "dmy"):
        assert 1000 <= found.year <= 2999
        assert read_date(found.period("day") or found.period("month") or found.period("year"), "mdy") == found
