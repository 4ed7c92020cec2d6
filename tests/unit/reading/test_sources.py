"""Workbooks, JSON files, archives, standard input, and several or nested fields."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from noc_core.errors import InputError
from noc_core.reading import compression, lines
from noc_core.reading.documents import ReadOptions
from noc_core.reading.formats import json_file, workbook_cells
from noc_core.reading.in_memory import as_documents
from noc_core.reading.inputs import read_inputs

RECORDS = [{"id": "007", "text": "Great café, the author’s"}, {"id": "é2", "text": "battery life"}]
PAIRS = [(each["id"], each["text"]) for each in RECORDS]
FORMATS = ["a.csv", "a.tsv", "a.jsonl", "a.json", "a.xlsx", "a.parquet"]
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": compression.zstd.compress}


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def saved(name, records):
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    if name.endswith("xlsx"):
        return workbook(data=rows)
    if name.endswith("parquet"):
        content, table = io.BytesIO(), pytest.importorskip("pyarrow").Table.from_pylist(records)
        pytest.importorskip("pyarrow.parquet").write_table(table, content)
        return content.getvalue()
    if name.endswith("json"):
        return json.dumps(records, indent=1, default=str, ensure_ascii=False).encode()
    if name.endswith("jsonl"):
        return "".join(json.dumps(record, default=str) + "\n" for record in records).encode()
    text = io.StringIO()
    csv.writer(text, delimiter="," if name.endswith("csv") else "\t").writerows(rows)
    return text.getvalue().encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def altered(part, old, new):
    """The workbook of RECORDS with a change to its XML."""
    with zipfile.ZipFile(io.BytesIO(saved("a.xlsx", RECORDS))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members[part]
    return zipped(members | {part: members[part].replace(old, new)})


def read(folder, name, content, columns=(), **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_inputs([str(folder / name)], ReadOptions(**options), columns))


def pairs(documents):
    return [(document.id, document.text) for document in documents]


SHEET = "xl/worksheets/sheet1.xml"
SAVED = {
    **{f"a.csv.{name}": pack(saved("csv", RECORDS)) for name, pack in PACKERS.items()},
    "lines.json": saved("jsonl", RECORDS),
    "pretty.json": "\ufeff" + "\r\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "tab.txt": saved("tsv", RECORDS),
    "title.txt": b"Reviews\t\r\n\r\n" + saved("tsv", RECORDS),
    "comma.txt": saved("csv", RECORDS),
    "several.zip": zipped(
        {
            "data/b.xlsx": saved("xlsx", RECORDS[1:]),
            "data/a.json": saved("json", RECORDS[:1]),
            "data/README.txt": "About",
            "__MACOSX/data/._a.json": b"\0",
        }
    ),
    "small-dimensions.xlsx": altered(SHEET, b'ref="A1:B3"', b'ref="A1:A1"'),
    "huge-dimensions.xlsx": altered(SHEET, b'ref="A1:B3"', b'ref="A1:XFD1048576"'),
    "far-row.xlsx": altered(SHEET, b'<row r="3"', b'<row r="4000000000"'),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_kind_of_file_is_read(tmp_path, name):
    assert pairs(read(tmp_path, name, SAVED[name])) == PAIRS


BROKEN = {
    "one-column.tsv": ('text\n"Great book\nbad battery\nnice pan 12"\nok\n', ":2: .*stray quote"),
    "short.csv": ("id,text,label\n1,good book\n2,bad, battery\n", ":3: .*3 cells.*short.csv:2 has 2"),
    "long.csv": ("id,text,label\n1,bad, battery,\n2,good book,\n", ":2: .*4 cells"),
    "other-name.txt": ("id\treview\n1\tgood\n", ":1: .*'review'.*--text-field"),
    "array.jsonl": (saved("json", RECORDS), ":1: .*one array, end its name in .json"),
    "cut.json": ('[{"text": "a"},\n', ":2: .*cut short"),
    "comma.json": ('[{"text": "a"}\n{"text": "b"}]', ":2: broken JSON"),
    "numbers.json": ("[1]", ":1: .*an object"),
    "deep.json": ('[{"text": ' + "[" * 100_000, ":1: .*too deeply"),
    "wrapped.json": ('{"items": [{"text": "a"}]}', ":1: .*the list 'items'"),
    "empty.xlsx": ("", ": not a whole Excel"),
    "cut.xlsx": (altered(SHEET, b"</sheetData>", b""), ": not a whole Excel"),
    "column.xlsx": (workbook(notes=[["key", "body"], [1, "a"]]), r"\[notes\]:1: .*'body'.*--text-field"),
    "cut.zip": (zipped({"a.txt": "a"})[:-9], ": .*damaged"),
    "method.zip": (zipped({"a.txt": "a"}, zipfile.ZIP_BZIP2), ": .*Unpack"),
    "nested.zip": (zipped({"a.zip": zipped({"a.txt": "a"})}), "/a.zip: .*inside an archive"),
    **{f"plain.txt.{name}": ("not packed at all", ": .*damaged") for name in PACKERS},
}


@pytest.mark.parametrize("name", BROKEN)
def test_what_could_be_misread_gets_a_message(tmp_path, name):
    content, message = BROKEN[name]
    with pytest.raises(InputError, match=name + message):
        read(tmp_path, name, content)


@pytest.mark.parametrize(("written", "given"), [("utf-8", "cp1252"), ("utf-16", "latin-1")])
def test_a_byte_order_mark_must_match_the_encoding(tmp_path, written, given):
    with pytest.raises(InputError, match=f"mark of {written}.*read as {given}"):
        read(tmp_path, "a.csv", "\ufeffid,text\n1,café\n".encode(written), encoding=given)


def test_prose_is_not_taken_for_a_table(tmp_path):
    texts = ["sound, text, images", "text", "\tan indent", "id, ego, superego"]
    assert [each.text for each in read(tmp_path, "a.txt", "\n".join(texts))] == texts


def test_a_page_is_one_document(tmp_path):
    assert pairs(read(tmp_path, "a.HTM", "<p>one\ntwo</p>")) == [("a.HTM", "<p>one\ntwo</p>")]


def test_members_of_an_archive_have_their_own_ids(tmp_path):
    documents = read(tmp_path, "a.zip", zipped({"x/1.txt": "cat", "y/1.txt": "dog"}))
    assert pairs(documents) == [("a.zip/x/1.txt:1", "cat"), ("a.zip/y/1.txt:1", "dog")]


def test_a_folder_is_read_without_the_files_about_it(tmp_path, caplog):
    for name in ["README.md", "LICENSE"]:
        (tmp_path / name).write_text("About the data")
    (tmp_path / "a.csv").write_bytes(saved("csv", RECORDS))
    assert pairs(read_inputs([str(tmp_path)], ReadOptions())) == PAIRS
    assert not caplog.text


def test_a_part_of_an_unknown_kind_never_goes_in_silence(tmp_path, caplog):
    members = {"a.csv": saved("csv", RECORDS), "b.csv.7z": b"more rows"}
    for name, content in members.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"b\.csv\.7z: unknown kind.*give a glob"):
        list(read_inputs([str(tmp_path)], ReadOptions()))
    assert pairs(read(tmp_path, "a.zip", zipped(members))) == PAIRS
    assert "1 file(s)" in caplog.text and "b.csv.7z" in caplog.text


def test_a_readable_file_with_such_a_name_never_goes_in_silence(tmp_path, caplog):
    contents = {"a.csv": saved("csv", RECORDS), "changelog.txt": b"Mend the pump"}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    assert pairs(read_inputs([str(tmp_path)], ReadOptions())) == [
        *PAIRS,
        ("changelog.txt:1", "Mend the pump"),
    ]
    assert "changelog.txt is read" in caplog.text
    assert pairs(read(tmp_path, "a.zip", zipped(contents))) == PAIRS
    assert "a.zip/changelog.txt is left out" in caplog.text


def test_a_workbook_as_people_save_it(tmp_path, caplog):
    content = workbook(
        cover=[["Made by the sales team"]],
        march=[
            ["Reviews"],
            [],
            [None, "ID", "Text", "day"],
            [None, 7.0, "a_x000D_b", date(2024, 3, 1)],
            [" "],
        ],
        april=[["day", "text", "id"], [datetime(2024, 4, 1, 9, 30), 42, 8.5], [None, "#N/A", 9]],
        hidden=[["text"], ["old"]],
    )
    book = openpyxl.load_workbook(io.BytesIO(content))
    book["april"]["C3"].number_format = "000"
    book.save(content := io.BytesIO())
    documents = read(tmp_path, "a.xlsx", content.getvalue(), ["day"])
    assert pairs(documents) == [("7", "a\rb"), ("8.5", "42"), ("009", "")]
    assert [each.columns["day"] for each in documents] == ["2024-03-01", "2024-04-01T09:30:00", ""]
    assert documents[0].place.endswith("a.xlsx[march]:4")
    assert "'cover'" in caplog.text and "'hidden'" in caplog.text


@pytest.mark.parametrize("name", FORMATS)
def test_several_text_fields_and_other_columns(tmp_path, name):
    records = [
        {"Title": "hard", "data.text": "drive", "Day ": date(2024, 3, 1), "stars": 5},
        {"Title": None, "data.text": "pan", "Day ": None, "stars": 4},
    ]
    content = saved(name, records)
    documents = read(tmp_path, name, content, ["day", "stars"], text_fields=["title", "data.text"])
    assert [(each.text, each.columns) for each in documents] == [
        ("hard\n\ndrive", {"day": "2024-03-01", "stars": "5"}),
        ("pan", {"day": "", "stars": "4"}),
    ]
    with pytest.raises(InputError, match=r"'body'.*--text-field"):
        read(tmp_path, name, content, text_fields=["title", "body"])
    with pytest.raises(InputError, match=r"'month'.*'stars'"):
        read(tmp_path, name, content, ["month"], text_fields=["title"])


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.parquet"])
def test_a_dot_goes_down_unless_it_is_in_a_name(tmp_path, name):
    records = [
        {"data": {"Text": "inner", "key": "k", "note": "nested"}, "data.note": "literal"},
        {"data": None, "data.note": "alone"},
    ]
    options = {"text_fields": ["data.text", "data.note"], "id_field": "data.key"}
    documents = read(tmp_path, name, saved(name, records), ["data.key"], **options)
    assert pairs(documents) == [("k", "inner\n\nliteral"), (f"{name}:2", "alone")]
    assert [each.columns["data.key"] for each in documents] == ["k", ""]


def test_a_json_record_may_lack_a_field_that_another_has(tmp_path):
    content = '{"title": "a"}\n{"title": "b", "body": "c", "year": 2024}'
    documents = read(tmp_path, "a.jsonl", content, ["year"], text_fields=["title", "body"])
    assert [(each.text, each.columns["year"]) for each in documents] == [("a", ""), ("b\n\nc", "2024")]


PIPED = {
    **{name: (saved(name, RECORDS), PAIRS) for name in FORMATS},
    **{name: (pack(saved("jsonl", RECORDS)), PAIRS) for name, pack in PACKERS.items()},
    "zip": (SAVED["several.zip"], PAIRS),
    "lines": (b"[draft] cat\ndog\n", [("stdin:1", "[draft] cat"), ("stdin:2", "dog")]),
    "column": (b"text\ncat\n", [("stdin:1", "cat")]),
    "nothing": (b"", []),
}


@pytest.mark.parametrize("name", PIPED)
def test_standard_input_can_be_read_twice(monkeypatch, name):
    content, expected = PIPED[name]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    for options in (ReadOptions(), ReadOptions(encoding="utf8")):
        assert pairs(read_inputs(["-"], options)) == expected


@pytest.mark.parametrize("packing", ["bz2", "xz", "zst", "zip"])
def test_data_that_swells_too_far_is_refused(tmp_path, monkeypatch, packing):
    monkeypatch.setattr(compression, "ALLOWANCE_BYTES", 100_000)
    text = b"a\n" * 200_000
    with pytest.raises(InputError, match="200 times"):
        read(
            tmp_path,
            f"a.txt.{packing}",
            zipped({"a.txt": text}) if packing == "zip" else PACKERS[packing](text),
        )


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_ROWS", 2, "2 rows"),
        ("MAX_ROW_BYTES", 100, "100 bytes in a row"),
        ("MAX_SHEET_BYTES", 100, "sheet1.*100 bytes"),
        ("MAX_STRINGS", (10, 1000), "sharedStrings.*10 bytes"),
        ("MAX_STRINGS", (1000, 3), "sharedStrings.*3 XML tags"),
        ("MAX_OTHER_PART", (100_000, 30), "styles.*30 XML tags"),
    ],
)
def test_the_parts_of_a_workbook_have_limits(tmp_path, monkeypatch, limit, value, message):
    # Like Excel, and unlike openpyxl, this library puts texts in a table of shared strings.
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["text", "cat", "dog"])
    assert [each.text for each in read(tmp_path, "a.xlsx", content.getvalue())] == ["cat", "dog"]
    monkeypatch.setattr(workbook_cells, limit, value)
    with pytest.raises(InputError, match=message):
        read(tmp_path, "a.xlsx", content.getvalue())


@pytest.mark.parametrize(("name", "blank"), [("a.txt", "\n"), ("a.csv", ",\n"), ("a.jsonl", " \n")])
def test_endless_blank_lines_are_refused(tmp_path, monkeypatch, name, blank):
    monkeypatch.setattr(lines, "MAX_BLANK_LINES", 100)
    with pytest.raises(InputError, match=r":\d: more blank lines"):
        read(tmp_path, name, saved(name, RECORDS) + blank.encode() * 101)


def test_a_json_array_is_streamed_wherever_its_blocks_end(tmp_path, monkeypatch):
    monkeypatch.setattr(json_file, "MAX_DOCUMENT_CHARACTERS", 200)
    record = {"id": 1.5e-30, "text": '😀 "é"\\', "more": [True, None, float("-inf"), {}]}
    for size in range(1, 30):
        monkeypatch.setattr(lines, "BLOCK_CHARACTERS", size)
        assert pairs(read(tmp_path, "a.json", json.dumps([record] * 9))) == [("1.5e-30", record["text"])] * 9
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path, "a.json", '[{"text": "' + "a" * 300)
    with pytest.raises(InputError, match="200 blank characters"):
        read(tmp_path, "a.json", "[" + "\n" * 300)


# A workbook cannot hold control characters, and a table drops the spaces that lead a cell.
CELLS = st.text(
    st.sampled_from(",;|\"'\t\n \\<&") | st.characters(categories=["L", "N", "P", "So"]), max_size=12
)


@pytest.mark.parametrize("name", FORMATS)
@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(CELLS.map(str.strip), CELLS.map(str.strip)), min_size=1, max_size=4))
def test_rows_written_by_a_library_are_read_back(tmp_path_factory, name, rows):
    records = [{"id": f"0{row}", "text": text, "note": note} for row, (text, note) in enumerate(rows)]
    documents = read(tmp_path_factory.mktemp("rows"), name, saved(name, records), ["note"])
    assert [{"id": each.id, "text": each.text, **each.columns} for each in documents] == records


@pytest.mark.parametrize(
    "rows",
    [
        [["Great pan", "It heats evenly and is easy to clean."], [None, "The lid broke\nin a week."]],
        [["Nice phone", "The battery lasts."], ["Bad pan", "It sticks badly!"]],
        [[f"Pan {number}", f"lid {number} broke"] for number in range(9)],
        [["The lid broke in a week."], ["It heats up evenly all over.", "It is very easy to clean."]],
    ],
)
def test_lists_of_texts_are_not_taken_for_words(rows):
    with pytest.raises(InputError, match="hold whole texts"):
        as_documents(rows)


@pytest.mark.parametrize(
    "rows", [[["new york", "pizza"]] * 20, [["bank of england"]], [["a"], [], ["b", "c"]]]
)
def test_words_may_hold_spaces(rows):
    assert [each.runs for each in as_documents(iter(rows))] == [[row] if row else [] for row in rows]
