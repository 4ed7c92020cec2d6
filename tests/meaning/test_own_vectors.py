"""The user's own vectors, and embedders that are Python objects."""

import pickle

import numpy as np
import pandas as pd
import pytest
from planted import write_documents
from toy_embedder import ToyEncoder, requests, words_of, write_embedder

import noc_core
from noc_core import TopicModel
from noc_core.errors import InputError
from noc_core.jobs import vocabulary_phase

TEXTS, STRANGE = ([each["text"] for each in own] for own in (requests(200), requests(8, 1, ["zu"])))


def with_vectors(documents, seed=0):
    documents = list(documents)
    vectors = ToyEncoder(seed).encode([each["text"] for each in documents])
    return [each | {"v": vector.tolist()} for each, vector in zip(documents, vectors, strict=True)]


def by_subject(topics):
    """Whether the texts, whose subjects go round in fours, have a topic for each."""
    return len(set(topics[:4])) == 4 and list(topics[4:8]) == list(topics[:4])


@pytest.mark.thorough
def test_a_column_and_an_array_give_one_model(noc, tags, tmp_path):
    documents = with_vectors(requests(200))
    pd.DataFrame(documents).to_parquet(tmp_path / "in.parquet")
    pd.DataFrame(documents).to_csv(tmp_path / "in.csv")
    write_documents(tmp_path / "in.jsonl", documents)
    TopicModel(themes=4).fit(TEXTS, embeddings=np.array([each["v"] for each in documents])).save(
        tmp_path / "m"
    )
    for kind in "jsonl", "parquet", "csv":
        noc("train", tmp_path / f"in.{kind}", "-o", tmp_path / kind, "--embedding-field", "V", "--themes", 4)
        assert (tmp_path / kind / "model.noc").read_bytes() == (tmp_path / "m").read_bytes()

    new = write_documents(tmp_path / "new.jsonl", with_vectors(requests(8, 1, ["zu"])))
    assert "--embedding-field" in noc("infer", tmp_path / "m", new, exit_code=2).stderr
    rows = tags(tmp_path / "m", new, "--embedding-field", "v", "--level", 1)
    assert by_subject([row["topic"] for row in rows]) and "v" not in rows[0]
    assert tags(tmp_path / "m", new, "--embedding-field", "v", "--level", 1, "--runner", "local") == rows
    found = noc_core.load(tmp_path / "m").predict(STRANGE, 1, embeddings=ToyEncoder().encode(STRANGE))
    assert found.tolist() == [row["topic"] for row in rows]


FAULTS = [
    (None, "is missing"),
    ([], "is missing"),
    ([1.0] * 15, "has 15 numbers, where the others have 16"),
    ([float("nan")] + [1.0] * 15, "NaN"),
    ([1e300] * 16, "no finite number"),
    (["x"] * 16, "no finite number"),
    ([[1.0] * 8] * 2, "no list of 2 to"),
    ([0.0] * 16, "all zero"),
    ([1.0] * 5000, "no list of 2 to 4,096"),
]


@pytest.mark.parametrize(("vector", "message"), FAULTS)
def test_a_bad_vector_is_refused_with_its_place(noc, tmp_path, vector, message):
    documents = with_vectors(requests(9))
    documents[6]["v"] = vector
    corpus = write_documents(tmp_path / "in.jsonl", documents)
    said = noc("train", corpus, "-o", tmp_path / "run", "--embedding-field", "v", exit_code=2).stderr
    assert "in.jsonl:7: the vector" in said and message in said
    with pytest.raises(InputError, match=f"document 6: the vector.*{message}"):
        TopicModel().fit(TEXTS[:9], embeddings=[each["v"] for each in documents])


def test_lengths_are_compared_across_chunks_and_with_the_model(noc, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary_phase, "CHUNK_FORMS", 1)
    corpus = write_documents(tmp_path / "in.jsonl", [{"text": "cat", "v": [1] * size} for size in (3, 3, 2)])
    assert (
        "in.jsonl:3"
        in noc("train", corpus, "-o", tmp_path / "run", "--embedding-field", "v", exit_code=2).stderr
    )
    model = TopicModel(sweeps=1).fit(["cat", "dog"], embeddings=np.eye(2))
    with pytest.raises(InputError, match="has 3 numbers"):
        model.transform(["cat"], embeddings=[[1, 2, 3]])
    with pytest.raises(InputError, match="not as many embeddings"):
        model.predict(["cat"], embeddings=np.eye(2))


def test_a_store_whose_vectors_change_length_starts_cold(noc, tmp_path):
    documents = with_vectors(requests(200))
    for size in 16, 9:
        corpus = write_documents(
            tmp_path / "in.jsonl", [each | {"v": each["v"][:size]} for each in documents]
        )
        noc("retrain", tmp_path / "store", corpus, "--embedding-field", "v", "--force")
    assert [each["start"] for each in noc("versions", tmp_path / "store", "--json")["versions"]] == [
        "cold"
    ] * 2


def test_two_sources_of_vectors_are_refused(noc, run, embedder, tmp_path):
    corpus = write_documents(tmp_path / "in.jsonl", with_vectors(requests(9)))
    both = "--embedding-field", "v", "--embedder", embedder
    assert "Give just one" in noc("train", corpus, "-o", tmp_path / "run", *both, exit_code=2).stderr
    assert "Give it no vectors" in noc("infer", run, corpus, *both[:2], exit_code=2).stderr


@pytest.mark.thorough
def test_any_object_with_encode_is_an_embedder(new_process, tmp_path):
    model = TopicModel(embedder=ToyEncoder(), themes=4).fit(TEXTS)
    found = model.predict(STRANGE, level=1)
    assert by_subject(found) and model.transform(STRANGE).sum(axis=1) == pytest.approx(1)
    assert model.find_topics(words_of("pay", "zu")[0], 1)[0]["words"][0]["text"].startswith("pay")
    model.save(tmp_path / "m")
    new_process()
    assert (pickle.loads(pickle.dumps(model)).predict(STRANGE, level=1) == found).all()
    new_process()
    with pytest.raises(InputError, match="class ToyEncoder"):
        noc_core.load(tmp_path / "m").predict(STRANGE)
    with pytest.raises(InputError, match="is not the model's"):
        noc_core.load(tmp_path / "m", embedder=ToyEncoder(1)).predict(STRANGE)
    for same in ToyEncoder(), write_embedder(tmp_path / "files"):
        new_process()
        assert (noc_core.load(tmp_path / "m", embedder=same).predict(STRANGE, level=1) == found).all()
    with pytest.raises(InputError, match="cannot be sent"):
        TopicModel(embedder=ToyEncoder(), runner="local").fit(TEXTS[:9])


def test_vectors_go_with_a_partitions_column(noc, tmp_path):
    (tmp_path / "in/year=2020").mkdir(parents=True)
    pd.DataFrame(with_vectors(requests(40))).to_parquet(tmp_path / "in/year=2020/a.parquet")
    noc("train", tmp_path / "in", "-o", tmp_path / "run", "--embedding-field", "v", "--sweeps", 1)
    assert (
        ",2020,"
        in noc(
            "breakdown", tmp_path / "run", tmp_path / "in", "--embedding-field", "v", "--by", "year"
        ).stdout
    )


def test_every_method_that_tags_takes_embeddings():
    texts, vectors = TEXTS[:40], ToyEncoder().encode(TEXTS[:40])
    model = TopicModel(sweeps=1).fit(texts, embeddings=vectors)
    assert model.topic_table(texts, embeddings=vectors)["example_1"].isin(texts).any()
    assert len(model.to_pyldavis(texts, vectors)["doc_lengths"]) == 40
    assert sum(row["documents"] for row in model.breakdown(texts, [1] * 40, embeddings=vectors)) == 40
    assert "<html" in model.report(texts, embeddings=vectors).html


def test_an_estimator_keeps_its_embedder_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write_embedder(tmp_path / "embedder").parent)
    model = TopicModel(embedder="./embedder", themes=4).fit(TEXTS)
    monkeypatch.chdir(tmp_path / "embedder")
    assert by_subject(model.predict(STRANGE, level=1))


def test_an_object_that_cannot_be_told_from_another_is_refused():
    encoder = ToyEncoder()
    encoder.vectors["[UNK]"] *= 0
    with pytest.raises(InputError, match="gives zeros"):
        TopicModel(embedder=encoder).fit(TEXTS)
