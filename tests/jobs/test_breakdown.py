import csv
import io
import json
from collections import Counter
from datetime import date, datetime, timedelta
from itertools import compress

import pytest
import xlsxwriter
from planted import planted_documents, write_documents
from shop import shop_documents

from noc_core import load
from noc_core.breakdown.column import MAX_VALUES
from noc_core.errors import InputError

TEXT = "b0l1w0 b0l1w1"


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def totals(rows, column):
    found = Counter()
    for row in rows:
        found[row[column]] += int(row["documents"])
    return list(found.items())


@pytest.fixture
def breakdown(noc, small_run, tmp_path):
    def run(values, *options, column="when", exit_code=0):
        corpus = write_documents(tmp_path / "in.jsonl", [{"text": TEXT, column: value} for value in values])
        result = noc("breakdown", small_run, corpus, "--by", column, *options, exit_code=exit_code)
        return result.stderr if exit_code else table(result.stdout)

    return run


@pytest.mark.parametrize("level", [[], *(["--level", level] for level in (0, 1, 2, 9))], ids=str)
def test_the_counts_are_those_of_infer(noc, small_run, tmp_path, level):
    odd = [{"text": ""}, {"text": "zzqx"}, *({"tokens": [[word] * 5]} for word in ("rootw0", "b0w0"))]
    documents = [*planted_documents(3, 2, 60, 1, length=4), *odd]
    corpus = write_documents(
        tmp_path / "in.jsonl", [each | {"stars": number % 3} for number, each in enumerate(documents)]
    )
    tags = map(json.loads, noc("infer", small_run, corpus, "--keep", "stars", *level).stdout.splitlines())
    expected = Counter(
        (tag.get("topic", 0), tag.get("topic_label", "no topic"), tag["stars"]) for tag in tags
    )
    rows = table(noc("breakdown", small_run, corpus, "--by", "stars", *level).stdout)
    assert list(rows[0])[:3] == ["topic", "label", "stars"]
    found = Counter({(int(row["topic"]), row["label"], row["stars"]): int(row["documents"]) for row in rows})
    assert found == expected and len(found) == len(rows)
    sizes = dict(totals(rows, "stars"))
    assert all(float(row["share"]) == int(row["documents"]) / sizes[row["stars"]] for row in rows)
    if level != ["--level", 0]:
        ids = [topic["id"] for topic in noc("topics", small_run, *level, "--json")["topics"]]
        assert [(int(row["topic"]), row["stars"]) for row in rows] == [(n, s) for n in ids for s in "012"]


def test_values_come_in_natural_order_and_run_no_formula(breakdown):
    rows = breakdown([10, "b10", None, 2, "B9", "", -1.5, "=1+1", "\x00@x", 2], column="+x")
    values = ["-1.5", "2", "10", "'\\u0000@x", "'=1+1", "B9", "b10", ""]
    assert totals(rows, "'+x") == list(zip(values, [1, 2, 1, 1, 1, 1, 1, 2], strict=True))


@pytest.mark.parametrize("column", ["topic", "label", "documents", "Share"])
def test_a_column_with_one_of_our_names(breakdown, column):
    renamed = [list(row.items()) for row in breakdown(["x"], column=column)]
    assert renamed == [list(row.items()) for row in breakdown(["x"], column=f"input_{column}")]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (
            ["04/03/2021", "", "25/03/2021", "1 Jan 2020"],
            ["month"],
            [("2020-01", 1), ("2021-03", 2), ("", 1)],
        ),
        (["04/03/2021", "03/25/2021"], ["month"], [("2021-03", 1), ("2021-04", 1)]),
        (["04/03/2021"], ["day", "--date-order", "mdy"], [("2021-04-03", 1)]),
        (["04/03/2021", "2021"], ["year"], [("2021", 2)]),
        (["3.3.2021", "2021-03-07", "2021-03-08"], ["week"], [("2021-W09", 2), ("2021-W10", 1)]),
    ],
)
def test_dates(breakdown, values, options, expected):
    assert totals(breakdown(values, "--period", *options), "when") == expected


def test_the_cells_of_a_workbook(noc, small_run, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("text", "when"), (TEXT, datetime(2021, 3, 4, 9)), (TEXT, 44259)]):
            sheet.write_row(number, 0, row)
    noc("breakdown", small_run, tmp_path / "in.xlsx", "--by=when", "--period=day", "-o", tmp_path / "out.csv")
    assert totals(table((tmp_path / "out.csv").read_text()), "when") == [("2021-03-04", 2)]


@pytest.mark.parametrize(
    ("values", "options", "parts"),
    [
        (["3/3/21", "4/3/21"], ["--period=month"], ["in.jsonl:2: '4/3/21'", "--date-order dmy"]),
        (["25/3/21", "3/25/21"], ["--period=year"], ["in.jsonl:2: '3/25/21'", "'25/3/21' at", "in.jsonl:1"]),
        (["25/3/21"], ["--period=day", "--date-order=mdy"], ["has the day first, but --date-order mdy"]),
        (["2021-03"], ["--period=day"], ["in.jsonl:1: '2021-03'", "--period month"]),
        (["March 4"], ["--period=day"], ["in.jsonl:1: 'March 4'", "not a date"]),
        (range(MAX_VALUES + 1), [], ["over 1,000 different values", "fewer"]),
        ([str(date(2020, 1, 1) + timedelta(n)) for n in range(MAX_VALUES + 1)], [], ["add --period"]),
        (["x" * 1001], [], ["over 1,000 characters"]),
        (["x"], ["--date-order=dmy"], ["Add --period"]),
        (["x"], ["--by=a", "--by=b", "--by=c", "--by=d"], ["1 to 4 columns"]),
        (["x"], ["--where=when"], ["COLUMN=VALUE"]),
        (["x"], ["--where=when=x", "--where=when=X"], ["No document has 'X' in 'when'", "Some are 'x'"]),
        (["x"], ["--where=stars=1"], ["no field is named 'stars'"]),
    ],
)
def test_a_refusal_names_its_cause_and_loses_nothing(breakdown, tmp_path, values, options, parts):
    (tmp_path / "out.csv").write_text("precious")
    message = breakdown(values, *options, "-o", tmp_path / "out.csv", exit_code=2)
    assert all(part in message for part in parts), message
    assert (tmp_path / "out.csv").read_text() == "precious"


def test_bad_outputs_and_a_missing_column(noc, small_run, small_corpus, breakdown, tmp_path):
    assert "is also an input" in breakdown(["x"], "-o", tmp_path / "in.jsonl", exit_code=2)
    assert "End -o in .csv" in breakdown(["x"], "-o", tmp_path / "out.xlsx", exit_code=2)
    assert "no field is named 'z'" in noc("breakdown", small_run, small_corpus, "--by=z", exit_code=2).stderr


def test_several_columns_and_where(noc, shop_run, shop_corpus):
    options = "--by rating --by date --period quarter --where label=phone --where label=book --level 1"
    rows = table(noc("breakdown", shop_run, shop_corpus, *options.split()).stdout)
    documents = list(shop_documents())
    kept = [each["label"] in ("phone", "book") for each in documents]
    expected = Counter(
        (str(each["rating"]), f"2024-Q{(int(each['date'][5:7]) + 2) // 3}")
        for each in compress(documents, kept)
    )
    assert {(row["rating"], row["date"]): int(row["out_of"]) for row in rows} == expected
    assert sum(int(row["documents"]) for row in rows) == 120
    for row in rows:
        assert float(row["share_low"]) <= float(row["share"]) <= float(row["share_high"])
        assert row["thin"] == str(int(row["out_of"]) < 30)

    model, texts = load(shop_run), [each["text"] for each in documents]
    by = {name: [each[name] for each in documents] for name in ("rating", "date")}
    ours = model.breakdown(texts, by, period="quarter", level=1, where=kept)
    assert [{key: str(value) for key, value in row.items()} for row in ours] == rows
    for where in (kept[1:], [*kept, True], {"label": "phone"}, True):
        with pytest.raises(InputError, match="True or False for each"):
            model.breakdown(texts, by, where=where)


def test_the_table_says_what_rises_and_what_marks_a_value(noc, shop_run, shop_corpus):
    def findings(*options):
        rows = table(noc("breakdown", shop_run, shop_corpus, *options).stdout)
        return {
            (subjects.get(row["topic"]), row.get("rating"), row["finding"]) for row in rows if row["finding"]
        }

    tags = map(json.loads, noc("infer", shop_run, shop_corpus, "--keep", "label").stdout.splitlines())
    subjects = {str(tag["topic"]): tag["label"] for tag in tags if tag["label"]}
    assert findings("--by", "date", "--period", "month") == {
        ("book", None, "rising"),
        ("phone", None, "falling"),
    }
    marks = findings("--by", "rating")
    assert {(rating, kind) for subject, rating, kind in marks if subject == "phone"} == {
        ("1", "marks"),
        ("2", "marks"),
    }
