"""Embedders from Hugging Face."""

import json
import sys

import numpy as np
import pytest

from noc_core import TopicModel
from noc_core.meaning.embedder import open_embedder
from noc_core.meaning.vectors import paired_cosines

pytestmark = pytest.mark.models

MINI = "Xenova/all-MiniLM-L6-v2"
SUBJECTS = [
    ["when is payday", "my salary is late", "I was not paid", "where is my paycheck", "payroll is delayed"],
    ["will it rain", "is it sunny", "the weather forecast", "is a storm coming", "how cold is it outside"],
    [
        "book a flight",
        "I need a plane ticket",
        "cheap airfare",
        "which airline flies there",
        "airport check-in",
    ],
]
TEXTS = [
    f"{text} {when}" for own in SUBJECTS for text in own for when in ("", "today", "please", "this week")
]
PARAPHRASES = ["when do my wages land", "should I bring an umbrella", "reserve a seat on a jet"]


def test_paraphrases_with_no_known_word_get_their_subjects_topic(noc, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(TEXTS))
    (tmp_path / "new.txt").write_text("\n".join(PARAPHRASES + [own[0] for own in SUBJECTS]))
    noc("train", tmp_path / "in.txt", "-o", tmp_path / "run", "--embedder", MINI, "--themes", 3)
    lines = noc("infer", tmp_path / "run", tmp_path / "new.txt", "--level", 1, "--runner", "local").stdout
    topics = [json.loads(line)["topic"] for line in lines.splitlines()]
    assert topics[:3] == topics[3:] and len(set(topics)) == 3


def test_a_texts_vector_does_not_depend_on_its_neighbours():
    embedder = open_embedder(MINI)
    assert (embedder.embed(TEXTS, 2) == np.concatenate([embedder.embed([text]) for text in TEXTS])).all()


def test_nor_does_it_with_a_quantised_file(tmp_path):
    from huggingface_hub import hf_hub_download

    for ours, theirs in {
        "model.onnx": "onnx/model_quantized.onnx",
        "tokenizer.json": "tokenizer.json",
    }.items():
        (tmp_path / ours).symlink_to(hf_hub_download(MINI, theirs))
    embedder = open_embedder(tmp_path)
    assert (embedder.embed(TEXTS) == np.concatenate([embedder.embed([text]) for text in TEXTS])).all()


def test_sentence_transformers_gives_the_same_vectors_and_knows_other_languages(monkeypatch):
    # transformers would take tests/kernels.py for a library of that name.
    monkeypatch.setattr(sys, "path", [each for each in sys.path if not each.endswith("tests")])
    monkeypatch.delitem(sys.modules, "kernels", raising=False)
    pytest.importorskip("sentence_transformers")
    ours, theirs = (open_embedder(name) for name in (MINI, "sentence-transformers/all-MiniLM-L6-v2"))
    assert paired_cosines(ours.embed(TEXTS), theirs.embed(TEXTS)).min() > 0.999
    model = TopicModel(embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", themes=3)
    spanish = ["¿cuándo cobro mi sueldo?", "¿va a llover?", "quiero reservar un vuelo"]
    topics = model.fit(TEXTS).predict(spanish + [own[0] for own in SUBJECTS], level=1).tolist()
    assert topics[:3] == topics[3:] and len(set(topics)) == 3
