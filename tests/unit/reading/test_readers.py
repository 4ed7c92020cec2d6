import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noc_core.errors import InputError
from noc_core.reading.documents import MAX_DOCUMENT_CHARACTERS
from noc_core.reading.readers import ReadOptions, read_documents

ROWS = [("a", 'Été, "hot";\nand dry'), ("b", ""), ("007", "word " * 40_000)]


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([("id", "text"), *rows])
    return text.getvalue()


def json_lines(rows):
    return "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in rows)


def read(folder, name, content, **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_documents(str(folder / name), ReadOptions(**options)))


def pairs(documents):
    return [(document.id, document.text) for document in documents]


SAVED = {
    "clean.csv": table(ROWS),
    "clean.tsv": table(ROWS, "\t"),
    "clean.jsonl": json_lines(ROWS),
    "packed.csv.gz": gzip.compress(table(ROWS).encode()),
    "windows.jsonl": "\ufeff" + json_lines(ROWS).replace("\n", "\r\n\r\n"),
    "EXCEL.CSV": "\ufeff" + table(ROWS, ";").replace("\n", "\r\n"),
    "header.csv": table(ROWS).replace("id,text", " ID , Text"),
    "title.csv": "Survey answers,\n\n" + table(ROWS) + ",\n\n",
    "joined.csv": table(ROWS[:1]) + table(ROWS[1:]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_documents(tmp_path, name):
    assert pairs(read(tmp_path, name, SAVED[name])) == ROWS


BROKEN = {
    "line.jsonl": ('{"text": "a"}\n{"text": \n', ":2: broken JSON"),
    "array.jsonl": ('{"text": "a"}\n[1]\n', ":2: .*not a JSON object"),
    "field.jsonl": ('{"body": "a"}\n', ":1: .*'body'.*--text-field"),
    "flat.jsonl": ('{"tokens": ["hard"]}\n', ":1: .*list of runs"),
    "word.jsonl": ('{"tokens": [["hard", ""]]}\n', ":1: .*not a word"),
    "quote.csv": ('id,text\n1,"a\nb"\n2,"open\n3,c\n', ":4: .*unclosed"),
    "quotes.tsv": ('id\ttext\n1\t"a\n2\tb"\n', ":2: .*unclosed"),
    "column.csv": ("key,body\n1,text\n", ":1: .*'body'.*--text-field"),
    "twice.csv": ("text,text\na,b\n", ":1: .*Rename"),
    "comma.csv": ("id,text\n1,a, b\n", ":2: .*in quotes"),
    "latin.txt": (b"plain\n" * 5000 + b"\xe9t\xe9\n", ":5001: .*--encoding"),
    "wide.txt": ("text".encode("utf-16-le"), ":1: .*--encoding"),
    "cut.txt.gz": (gzip.compress(b"some text\n")[:15], ": .*cut short"),
    "sheet.xls": ("", ": unknown kind"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_input_names_file_line_and_remedy(tmp_path, name):
    content, message = BROKEN[name]
    with pytest.raises(InputError, match=name + message):
        read(tmp_path, name, content)


@pytest.mark.parametrize(("name", "line"), [("a.txt", "x"), ("a.csv", "x" * 999 + "\n")])
def test_a_document_over_the_limit_is_refused(tmp_path, name, line):
    with pytest.raises(InputError, match=r":2: .*over the limit"):
        read(tmp_path, name, 'text\n"' + line * (MAX_DOCUMENT_CHARACTERS // len(line) + 1))


def test_empty_rows_keep_their_place_and_default_id(tmp_path):
    texts = ["", "   ", "the of and", "!!!", "cat"]
    expected = [(f"a.txt:{row}", text) for row, text in enumerate(texts, 1)]
    assert pairs(read(tmp_path, "a.txt", "\n".join(texts))) == expected


def test_one_column_needs_no_quotes(tmp_path):
    assert pairs(read(tmp_path, "a.csv", 'text\nyes, no\n\n""\n')) == [
        ("a.csv:1", "yes, no"),
        ("a.csv:2", ""),
    ]


def test_options_choose_fields_encoding_and_whole_files(tmp_path):
    content = "key,body\n1,été\n".encode("cp1252")
    documents = read(tmp_path, "a.csv", content, text_fields=["body"], id_field="key", encoding="cp1252")
    assert pairs(documents) == [("1", "été")]
    assert pairs(read(tmp_path, "a.txt", "one\ntwo", file_per_document=True)) == [("a.txt", "one\ntwo")]
    with pytest.raises(InputError, match="--id-field"):
        read(tmp_path, "a.csv", "text\ncat\n", id_field="key")


def test_ready_made_runs_ids_and_labels_stay_as_written(tmp_path):
    (document,) = read(tmp_path, "a.jsonl", '{"id": 1.10, "label": 3, "tokens": [["The", "X"]]}')
    assert (document.id, document.label, document.runs) == ("1.10", "3", [["The", "X"]])


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.tsv", "a.parquet"])
def test_labels_and_sublabels(tmp_path, name):
    rows = [("cat", "pets", "7"), ("dog", "pets", None), ("elm", None, "trees")]
    frame, path = (
        pytest.importorskip("pandas").DataFrame(rows, columns=["text", "label", "SubLabel"]),
        tmp_path / name,
    )
    if name == "a.jsonl":
        frame.to_json(path, orient="records", lines=True)
    elif name == "a.parquet":
        frame.to_parquet(path)
    else:
        frame.to_csv(path, sep="," if name == "a.csv" else "\t", index=False)
    assert [
        (each.text, each.label, each.sublabel) for each in read_documents(str(path), ReadOptions())
    ] == rows


def test_parquet(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    content = io.BytesIO()
    parquet.write_table(pytest.importorskip("pyarrow").table({"ID": [7, 8], "text": ["cat", None]}), content)
    assert pairs(read(tmp_path, "a.parquet", content.getvalue())) == [("7", "cat"), ("8", "")]
    with pytest.raises(InputError, match="not a whole Parquet"):
        read(tmp_path, "a.parquet", content.getvalue()[:-9])


def test_a_parquet_time_gives_the_released_id(tmp_path):
    pytest.importorskip("pyarrow")
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"id": pandas.to_datetime(["2020-01-01 00:00:00"]), "text": ["cat"]})
    assert pairs(read(tmp_path, "a.parquet", frame.to_parquet())) == [("2020-01-01 00:00:00", "cat")]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text('aé,;|"\n ').map(str.strip), max_size=5), st.sampled_from(",;\t"))
def test_any_written_table_reads_back(tmp_path_factory, texts, delimiter):
    rows = [(str(row), text) for row, text in enumerate(texts)]
    assert pairs(read(tmp_path_factory.mktemp("table"), "a.csv", table(rows, delimiter))) == rows
