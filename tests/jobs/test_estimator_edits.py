"""The Python side of edits, guides, breakdowns and levels."""

import csv
import io
import json
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from everyday import reviews
from planted import source_of

from noc_core import TopicModel, load
from noc_core.errors import InputError


@pytest.fixture
def model(small_run):
    return load(small_run)


@pytest.fixture(scope="module")
def records(small_corpus):
    return pd.DataFrame(map(json.loads, small_corpus.read_text().splitlines()))


def test_edit_gives_the_file_of_the_command(noc, model, small_run, tmp_path):
    options = "--name", "1=A", "--merge", "4,5", "--move", "6=1", "--drop", 9, "--themes", 2
    noc("edit", small_run, *options, "-o", tmp_path / "a.noc")
    model.edit(name={1: "A"}, merge=[(4, np.int64(5))], move={6: 1}, drop=[9], themes=2).save(
        tmp_path / "b.noc"
    )
    assert (tmp_path / "a.noc").read_bytes() == (tmp_path / "b.noc").read_bytes()
    before = model.topics_
    for bad in ({"drop": [999]}, {"merge": [4, 6]}, {"name": "A"}):
        with pytest.raises(InputError):
            model.edit(**bad)
    assert model.topics_ is before


def test_a_label_that_is_set_is_saved(model, tmp_path):
    model.topics_[2]["label"] = "Mine"
    model.save(tmp_path / "m.noc")
    assert load(tmp_path / "m.noc").topics_ == model.topics_
    assert "Mine" in [topic["label"] for topic in model.edit(drop=[model.topics_[-1]["id"]]).topics_]
    model.topics_[2]["parent"] = 0
    with pytest.warns(UserWarning, match="only labels"):
        model.save(tmp_path / "m.noc")


def test_a_level_sums_each_subtree(model, records):
    whole, top = model.transform(records["tokens"]), model.transform(records["tokens"], level=1)
    shown = [topic["id"] for topic in model.topics_ if topic["level"] <= 1]
    homes = np.array([topic["parent" if topic["level"] == 2 else "id"] for topic in model.topics_])
    np.testing.assert_allclose(top.T, [whole[:, homes == each].sum(axis=1) for each in shown])
    assert model.get_feature_names_out(level=1).tolist() == [f"topic{each}" for each in shown]


def test_components_are_each_topics_tokens(model):
    for row, topic in zip(model.components_, model.topics_, strict=True):
        assert row.sum() == topic["tokens"] and model.vocabulary_[row.argmax()] == topic["words"][0]["text"]
    assert not hasattr(TopicModel(), "components_")


def test_breakdown_gives_the_rows_of_the_command(noc, model, records, small_run, small_corpus):
    table = noc("breakdown", small_run, small_corpus, "--by", "label", "--level", 1).stdout
    rows = model.breakdown(records["tokens"], records["label"], level=1)
    assert [row.pop("value") for row in rows] == [row["input_label"] for row in rows]
    pd.testing.assert_frame_equal(pd.DataFrame(rows), pd.read_csv(io.StringIO(table)).fillna(""), atol=1e-4)
    assert next(csv.reader([table.splitlines()[0]])) == list(rows[0])
    dates = pd.Series(pd.date_range("2021-01-01", periods=len(records)), name="day")
    assert len({row["day"] for row in model.breakdown(records["tokens"], dates, period="month")}) == 5
    with pytest.raises(InputError, match="as many"):
        model.breakdown(records["tokens"], [1, 2])


def test_only_a_missing_value_is_empty(model, records):
    rows = model.breakdown(records["tokens"][:4], ["None", None, pd.NA, "Mild"], level=1)
    assert {row["value"] for row in rows} == {"Mild", "None", ""}
    for one in ("rating", None, {0: "a"}):
        with pytest.raises(InputError, match="Give a column"):
            model.breakdown(records["tokens"][:1], one)


def test_no_name_brings_the_label_back(model):
    before = model.topics_
    assert model.edit(name={1: "A"}).edit(name={1: None}).topics_ == before


def test_languages_may_be_a_list():
    model = TopicModel(sweeps=1, language=["en", "es"]).fit(["The oven and el horno"])
    assert sorted(model.vocabulary_) == ["horno", "oven"]


def test_a_guide_may_be_a_list():
    guide = [{"name": "Cooking", "words": ["oven", "frying pan"]}]
    model = TopicModel(sweeps=10, guide=guide).fit(review["text"] for review in reviews(90))
    (cooking,) = (topic for topic in model.topics_ if topic["label"] == "Cooking")
    assert cooking["documents"] == 30 and "oven" in str(cooking["words"])


def test_a_notebook_gets_the_tree_and_names_stay_text(model):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)

        def handle_data(self, data):
            texts.append(data)

    tags, texts, name = [], [], "<script>alert(1)</script>"
    Page().feed(model.edit(name={1: name})._repr_mimebundle_()["text/html"])
    assert tags.count("details") == len(model.topics_) and "script" not in tags and name in texts
    assert source_of(model.topics_[-1]) in "".join(texts) and "TopicModel" in TopicModel()._repr_html_()
