"""Phrases as people write them, from the text to each command."""

import json
import random
import re

import pytest
from everyday import words_of
from planted import write_documents

from noc_core.text.stop_words import function_words

SAID = {
    "phone": ["a waste of money", "it doesn't work", "easy to use", "not a good product", "a good product"],
    "kitchen": ["I would not recommend", "the Bank of England", "bank of America", "bank America"],
    "book": ["Alexander Van der Bellen", "the author's style", "type 2 diabetes", "a slow start. Of course"],
}


def texts():
    draw = random.Random(0)
    for subject in list(SAID) * 100:
        pairs = [draw.sample(words_of(subject), 2) for _ in range(5)]
        sentences = [f"The {first} and the {second}" for first, second in pairs] + draw.sample(
            SAID[subject], 2
        )
        yield ". ".join(draw.sample(sentences, len(sentences))) + "."


@pytest.fixture(scope="module")
def trained(noc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrases")
    corpus = write_documents(folder / "in.jsonl", [{"text": text} for text in texts()])
    noc("train", corpus, "-o", folder / "run", "--sweeps", 30, "--language", "en,de", "--shards", 2)
    return folder / "run"


@pytest.fixture(scope="module")
def topics(noc, trained):
    return noc("topics", trained, "--json", "--top", 50)["topics"]


def tagged(noc, trained, folder, text):
    row = json.loads(noc("infer", trained, write_documents(folder / "one.jsonl", [{"text": text}])).stdout)
    return {phrase["text"] for phrase in row["phrases"]}


def test_phrases_are_shown_as_written(topics):
    written = {phrase["written"] for topic in topics for phrase in topic["phrases"]}
    assert written == {
        *["waste of money", "doesn't work", "easy to use", "not a good product", "good product"],
        *["not recommend", "Bank of England", "bank of America", "bank America", "Alexander Van der Bellen"],
        *["author's style", "type 2 diabetes", "slow start"],
    }
    assert all(phrase["text"] == phrase["written"].lower() for topic in topics for phrase in topic["phrases"])


@pytest.mark.parametrize(
    ("text", "pattern"),
    [("waste of money", None), ("not recommend", None), ("good product", "(?<!not )a good product")],
)
def test_counts_equal_a_plain_count(topics, text, pattern):
    counted = sum(
        phrase["count"] for topic in topics for phrase in topic["phrases"] if phrase["text"] == text
    )
    assert counted == pytest.approx(sum(len(re.findall(pattern or text, each)) for each in texts()), abs=2)


def test_no_function_word_is_a_topics_word(topics):
    assert {word["text"] for topic in topics for word in topic["words"]}.isdisjoint(function_words("en"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A Waste Of Money! Easy to\nuse.", {"waste of money", "easy to use"}),
        ("Waste. Of money. Easy, to use. Waste, money", set()),
        ("A good product.", {"good product"}),
        ("Not a good product.", {"not a good product"}),
        ("It isn't really a good product", {"isn't really a good product"}),
        ("never an especially good product", {"never an especially good product"}),
        ("not easy to use", {"not easy to use"}),
        ("Not cheap, but a good product", {"good product"}),
        ("A good product it is not.", set()),
        ("The bank of America", {"bank of america"}),
        ("The bank in America", set()),
    ],
)
def test_tags_keep_the_surface_and_the_negation(noc, trained, tmp_path, text, expected):
    assert tagged(noc, trained, tmp_path, f"The screen and the charger. {text}") == expected


@pytest.mark.parametrize(
    ("query", "holder"),
    [
        ("bank of America", "Our Bank of America branch and the oven and the lid"),
        ("bank America", "Our bank America branch and the oven and the lid"),
        ("good product", "The oven and the lid. A good product"),
        ("not a good product", "The oven and the lid. Not a good product"),
        ("doesn’t work", "The oven and the lid. It doesn't work"),
    ],
)
def test_search_reads_the_same_phrases(noc, trained, tmp_path, query, holder):
    near_misses = {
        "bank of America": ["bank America", "bank in America", "bank. Of America"],
        "bank America": ["bank of America", "bank, America"],
        "good product": ["not a good product", "good. Product"],
        "not a good product": ["a good product", "not. A good product"],
        "doesn’t work": ["work", "It does work"],
    }[query]
    documents = [{"id": text, "text": f"{text}. " * 3} for text in near_misses] + [
        {"id": "it", "text": holder}
    ]
    path = write_documents(tmp_path / "searched.jsonl", documents)
    assert noc("search", trained, path, "--query", query, "--json")["results"][0]["id"] == "it"


def test_reducers_change_nothing(noc, trained, tmp_path):
    options = "--sweeps", 30, "--language", "en,de", "--shards", 2, "--reducers", 3
    noc("train", trained.parent / "in.jsonl", "-o", tmp_path / "run", *options)
    assert (tmp_path / "run/model.noc").read_bytes() == (trained / "model.noc").read_bytes()
