"""Tables and text as spreadsheets, survey tools and libraries export them."""

import csv

import openpyxl
import pytest
import xlsxwriter

from noc_core.errors import InputError
from noc_core.reading.documents import ReadOptions
from noc_core.reading.readers import read_documents


def read(path, rows=None, columns=(), **options):
    if rows and path.suffix == ".csv":
        with path.open("w", newline="") as stream:
            csv.writer(stream).writerows(rows)
    elif rows:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    return [each.text for each in read_documents(str(path), ReadOptions(**options), columns=columns)]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("id,text,stars 1,cat,2 2,,3 Total,,5", ["cat", ""]),
        ("id,text,stars 1,cat,2 ,,2 2,dog,3 Sum:,,5 Average,,2.5", ["cat", "dog"]),
        ("id,stars,text 1,2,cat Total,2,1", ["cat"]),
        ("id,text,stars 1,cat,2 ,Total,2", ["cat"]),
        ("id,text,stars total,cat,2 sum,, 3,total,1", ["cat", "", "total"]),
        ("text,stars cat,2 ,3 dog,1 ,6", ["cat", "", "dog"]),
        ("text,stars cat,2 TOTAL,2", ["cat"]),
        ("text,stars total,2 average,3", ["total", "average"]),
        ("shop,text,stars a,cat,2 Subtotal,,2 b,,4", ["cat", ""]),
    ],
)
def test_totals_are_no_documents(tmp_path, name, table, texts):
    assert read(tmp_path / name, [row.split(",") for row in table.split()]) == texts


def test_the_further_headers_of_qualtrics(tmp_path):
    names, questions = ["StartDate", "Progress", "Q2"], ["Start Date", "Progress", "Any problem?"]
    ids, answer = ['{"ImportId":"a"}'] * 3, ["2024-01-01", "100", "paper jam"]
    assert (
        read(tmp_path / "a.csv", [names, questions, ids, answer] * 2, text_fields=["Q2"]) == ["paper jam"] * 2
    )
    assert read(tmp_path / "a.xlsx", [names, questions, answer], text_fields=["Q2"]) == ["paper jam"]


def test_a_formula_needs_a_saved_result(tmp_path):
    path, rows = tmp_path / "a.xlsx", [["id", "text", "size"], [1, "cat", "=LEN(B2)"], ["Total", "", "=C2"]]
    assert read(path, rows) == ["cat"]
    with pytest.raises(InputError, match=r":2: a formula .* no saved result"):
        read(path, columns=["size"])
    for result in ("cat", 0):
        with xlsxwriter.Workbook(path) as book:
            (sheet := book.add_worksheet()).write(0, 0, "text")
            sheet.write_formula(1, 0, '=LOWER("CAT")', None, result)
        if result:
            assert read(path) == ["cat"]
    with pytest.raises(InputError, match="no saved result"):
        read(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "\ufeffFN Clarivate\nVR 1.0\nPT J\nAU Doe, J\nTI Cats\nER\n", "Web of Science"),
        ("a.txt", "\nPMID- 123\nOWN - NLM\nTI  - Cats\n", "PubMed"),
        ("a.txt", "Provider: X\r\n\r\nTY  - JOUR\r\nTI  - Cats\r\nER  - \r\n", "RIS"),
        ("a.ris", "TY  - JOUR\n", "RIS"),
    ],
)
def test_a_tagged_export_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)
