"""`predict`, the pandas tables, `find_topics` and `report`."""

import html
import sys

import pandas as pd
import pytest
from shop import MARKUP, page_data, shop_documents
from sklearn.exceptions import NotFittedError

from noc_core import TopicModel, load
from noc_core.errors import InputError


@pytest.fixture
def model(shop_run):
    return load(shop_run)


@pytest.fixture(scope="module")
def reviews():
    return pd.DataFrame(shop_documents()).set_index("id")


@pytest.mark.parametrize("level", [None, 1, 0])
def test_predict_and_the_table_agree_with_infer(noc, small_run, small_corpus, tmp_path, level):
    noc(
        "infer",
        small_run,
        small_corpus,
        "-o",
        tmp_path / "a.csv",
        *(f"--level={level}",) * (level is not None),
    )
    expected = pd.read_csv(tmp_path / "a.csv", keep_default_na=False).drop(columns="id")
    model, documents = load(small_run), pd.read_json(small_corpus, lines=True)["tokens"]
    pd.testing.assert_frame_equal(model.document_table(documents, level), expected)
    assert model.predict(iter(documents), level).tolist() == expected["topic"].tolist()


def test_a_document_without_words_has_no_topic_and_keeps_its_row(model, reviews):
    table = model.document_table(reviews["text"])
    assert (
        table.index.equals(reviews.index)
        and table["topic"].tolist() == model.predict(reviews["text"]).tolist()
    )
    assert table.loc["empty", ["topic", "topic_label", "fit"]].tolist() == [0, "no topic", "none"]
    assert model.document_table([]).columns.equals(table.columns) and not len(model.predict([]))


def test_the_table_of_topics_is_the_commands(noc, model, reviews, shop_run, shop_corpus, tmp_path):
    noc("topics", shop_run, "--corpus", shop_corpus, "--examples", 1, "-o", tmp_path / "a.csv")
    expected = pd.read_csv(tmp_path / "a.csv", dtype={"parent": "Int64", "example_1_id": str})
    table = model.topic_table(reviews["text"], examples=1)
    assert table.to_csv() == expected.to_csv() and table["example_1_id"].isin(reviews.index).all()
    model.topics_[1]["label"] = "Mine"
    assert model.topic_table()["label"][1] == "Mine" and len(model.topic_table(level=0)) == 1


def test_the_nearest_topic_is_the_one_that_the_words_belong_to(model):
    for query in ("Battery life", "a good kettle", "the plot and the ending"):
        nearest = model.find_topics(query)[0]
        assert nearest["id"] == model.predict([query])[0] and 0 < nearest["score"] <= 1
    first, second = model.find_topics("screen, charger, oven")
    assert first["score"] > second["score"] and model.find_topics("screen, charger, oven", top=1) == [first]
    assert model.edit(drop=[first["id"]]).find_topics("screen") == []


def test_the_report_is_the_commands(noc, model, reviews, shop_run, shop_corpus, tmp_path):
    noc("report", shop_run, "--corpus", shop_corpus, "--by", "rating", "-o", tmp_path / "a.html")
    report = model.report(reviews["text"], tmp_path / "b.html", by=reviews["rating"], title=MARKUP)
    theirs, ours = page_data(tmp_path / "a.html"), page_data(tmp_path / "b.html")
    assert all(ours[key] == theirs[key] for key in ("topics", "sizes", "documents", "breakdown"))
    assert report.html == (tmp_path / "b.html").read_text()
    opening, page, closing = report._repr_html_().rsplit('"', 2)
    assert (
        "allow-same-origin" not in opening and opening.endswith("srcdoc=") and closing == "></iframe></div>"
    )
    assert html.unescape(page).replace('<base href="about:srcdoc">', "") == report.html


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.find_topics("zzqx"), "knows no word"),
        (lambda model: model.find_topics(["oven"]), "one string"),
        (lambda model: model.find_topics("oven", top=0), "1 or more"),
        (lambda model: model.topic_table(["oven"], examples=101), "1 to 100"),
        (lambda model: model.predict("oven"), "several documents"),
        (lambda model: model.document_table(["oven"], level=-1), "0 or more"),
        (lambda model: model.report("page.html"), "several documents"),
        (lambda model: model.report(["oven"], "reviews.csv"), ".html"),
        (lambda model: model.report(full_text=True), "need the documents"),
    ],
)
def test_bad_arguments(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)
    with pytest.raises(NotFittedError):
        call(TopicModel())


def test_only_the_tables_need_pandas(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert model.predict(["The oven and the kettle."])[0] and "oven" in model.report().html
    with pytest.raises(InputError, match="pip install pandas"):
        model.topic_table()
