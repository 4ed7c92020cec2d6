import json
import os
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pandas
import pytest
from everyday import reviews
from planted import write_documents
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from tiers import mostly_thorough

from noc_core import TopicModel, load
from noc_core.errors import InputError
from noc_core.model.kinds import MODEL_KINDS
from noc_core.model.settings import Settings

TRAINING, HELD_OUT = pandas.DataFrame(reviews(90)), pandas.DataFrame(reviews(15, seed=1))


@pytest.fixture(scope="module")
def fitted():
    return TopicModel(sweeps=10, seed=3).fit(TRAINING["text"])


def test_it_agrees_with_the_commands(noc, fitted, tmp_path):
    corpus = write_documents(tmp_path / "corpus.jsonl", reviews(90))
    held_out = write_documents(tmp_path / "held-out.jsonl", reviews(15, seed=1))
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 10, "--seed", 3)
    fitted.save(tmp_path / "saved.noc")
    assert (tmp_path / "saved.noc").read_bytes() == (tmp_path / "run/model.noc").read_bytes()
    assert fitted.topics_ == noc("topics", tmp_path / "run", "--json", "--top", 20)["topics"]
    scores = noc("evaluate", tmp_path / "run", held_out, "--json")
    assert fitted.perplexity(HELD_OUT["text"]) == scores["perplexity"]
    row = json.loads(noc("infer", tmp_path / "run", held_out, "--min-weight", 0).stdout.splitlines()[0])
    weights = {topic["id"]: topic["weight"] for topic in row["topics"]}
    expected = [weights.get(topic["id"], 0) for topic in fitted.topics_]
    assert fitted.transform(HELD_OUT["text"])[0] == pytest.approx(expected, rel=1e-4)


def test_a_loaded_model_is_fitted(fitted, tmp_path):
    fitted.save(tmp_path / "model.noc")
    loaded = load(tmp_path)
    assert np.array_equal(loaded.transform(HELD_OUT["text"]), fitted.transform(HELD_OUT["text"]))
    assert clone(loaded).fit(TRAINING["text"]).topics_ == loaded.topics_ == fitted.topics_


@pytest.mark.parametrize("kind", mostly_thorough(MODEL_KINDS, quick=["lda"]))
def test_every_model_describes_tags_and_reports(noc, kind, tmp_path):
    model = TopicModel(model=kind, sweeps=10, topics=3 if kind.endswith("lda") else None).fit(
        TRAINING["text"]
    )
    assert model.transform(["oven"]).sum() == pytest.approx(1)
    assert model.to_pyldavis(["oven"])["topic_term_dists"].sum(axis=1) == pytest.approx(1)
    model.save(tmp_path / "model.noc")
    corpus = write_documents(tmp_path / "a.jsonl", [{"text": "Frying pan, oven, lid, knife, kettle"}])
    row = json.loads(noc("infer", tmp_path, corpus, "--tokens").stdout)
    assert [each["text"] for each in row["phrases"]] == ([] if kind in ("lda", "hdp") else ["frying pan"])
    noc("report", tmp_path, "-o", tmp_path / "a.html", "--corpus", corpus)
    assert all(topic["label"] in (tmp_path / "a.html").read_text("utf-8") for topic in model.topics_)


def test_in_a_pipeline():
    pipeline = make_pipeline(TopicModel(sweeps=5), LogisticRegression()).set_output(transform="pandas")
    pipeline = clone(pipeline).fit(TRAINING["text"], TRAINING["label"])
    assert pipeline.score(HELD_OUT["text"], HELD_OUT["label"]) == 1
    assert list(pipeline[0].transform(["oven"])) == [f"topic{topic['id']}" for topic in pipeline[0].topics_]


def test_a_grid_search_prefers_phrases():
    split = [(np.arange(60), np.arange(60, 90))]
    grid = {"ngram": np.array([1, 3])}
    search = GridSearchCV(TopicModel(model="noc", sweeps=5), grid, cv=split, refit=False, error_score="raise")
    assert search.fit(TRAINING["text"]).best_params_ == {"ngram": 3}


def test_every_setting_is_a_parameter_with_the_same_default():
    parameters = TopicModel().get_params()
    assert all(parameters[field.name] == field.default for field in fields(Settings))


def test_kinds_of_document(fitted):
    mixes = fitted.transform(["Frying pan", [["frying", "pan"]], ["frying", "pan"], "", None, np.nan, "zzqx"])
    assert mixes.sum(axis=1) == pytest.approx([1, 1, 1, 0, 0, 0, 0])
    assert (mixes[:3] == mixes[0]).all()
    assert fitted.transform([]).shape == (0, len(fitted.topics_))


def test_a_generator_stop_words_and_a_kept_run(tmp_path):
    model = TopicModel(sweeps=2, stop_words=["The", "and", "oven"], output=tmp_path)
    assert len(model.fit_transform(text for text in [*TRAINING["text"], None, [["lid"]]])) == 92
    assert model.transform(["oven", "lid"]).sum(axis=1) == pytest.approx([0, 1])
    assert load(tmp_path).topics_ == model.topics_ and "noc-documents.jsonl" not in os.listdir(tmp_path)


@pytest.mark.parametrize(
    ("parameters", "documents", "cause"),
    [
        ({}, "one text", "got one str"),
        ({}, TRAINING, "got one DataFrame"),
        ({}, [3], "document 0 is of type int"),
        ({}, [], "corpus is empty"),
        ({"sweeps": 2.5}, ["cat"], "sweeps cannot be 2.5"),
        ({"workers": -1}, ["cat"], "workers is -1"),
        ({"runner": "hadoop"}, ["cat"], "hdfs://"),
    ],
)
def test_refusals(parameters, documents, cause):
    with pytest.raises(InputError, match=cause):
        TopicModel(**parameters).fit(documents)
    with pytest.raises(NotFittedError):
        TopicModel(**parameters).transform(["cat"])


def test_the_arrays_for_pyldavis(fitted):
    arrays = fitted.to_pyldavis([*HELD_OUT["text"], ""])
    topics, words = arrays["topic_term_dists"].shape
    assert (
        arrays["doc_topic_dists"].shape == (len(arrays["doc_lengths"]), topics) == (15, len(fitted.topics_))
    )
    assert words == len(arrays["vocab"]) == len(arrays["term_frequency"])
    for name in ("topic_term_dists", "doc_topic_dists"):
        assert arrays[name].sum(axis=1) == pytest.approx(1)
    word = fitted.topics_[-1]["words"][0]
    weight = arrays["topic_term_dists"][-1, arrays["vocab"].index(word["text"])]
    assert weight == pytest.approx(word["weight"], rel=0.05)


@pytest.mark.thorough
def test_with_a_notebooks_streams_and_a_light_import(tmp_path):
    code = """
import io, os, sys, noc_core
assert "sklearn" not in sys.modules
sys.stdin, sys.stdout, sys.stderr = streams = io.StringIO(), io.StringIO(), io.StringIO()
folder = os.getcwd()
model = noc_core.TopicModel(sweeps=1, quiet=False).fit(["big cat", "big dog"])
assert (sys.stdin, sys.stdout, sys.stderr) == streams and os.getcwd() == folder and not os.listdir()
assert "1 of up to 1 sweeps" in sys.stderr.getvalue() and model.topics_
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
