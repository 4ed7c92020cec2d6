"""A guide's name goes only on the documents that bear it out."""

import json
import random
from collections import Counter

import pytest
from complaints import PRODUCTS, tickets, write_guide
from planted import themed_documents, write_documents
from shop import page_data
from tiers import SEEDS

LAWYER = "I may call my lawyer, Rumpole."


@pytest.fixture
def train(noc, tmp_path):
    def run(topics, documents, *options):
        corpus = write_documents(tmp_path / "in.jsonl", documents)
        guide = write_guide(tmp_path / "guide.toml", topics)
        return noc("train", corpus, "-o", tmp_path / "run", "--guide", guide, "--sweeps", 10, *options).stderr

    return run


@pytest.fixture
def tagged(noc, tmp_path):
    """Gives the texts under each name of the first level."""

    def run(model=tmp_path / "run"):
        found = {}
        for line in noc(
            "infer", model, tmp_path / "in.jsonl", "--level", 1, "--keep", "text"
        ).stdout.splitlines():
            row = json.loads(line)
            found.setdefault(row["topic_label"], []).append(row["text"])
            assert sum(topic["weight"] for topic in row["topics"]) == pytest.approx(1, abs=1e-3)
        return found

    return run


def strays(seed):
    return list(tickets(320, seed, lambda number, _: LAWYER * (number % 41 == 0)))


def listed(noc, model):
    return {topic["label"]: topic for topic in noc("topics", model, "--json")["topics"]}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_word_that_few_documents_have_names_just_those(noc, tmp_path, train, tagged, seed):
    told = train({"Legal": ["lawyer"]}, strays(seed), "--seed", seed)
    legal, topics = tagged()["Legal"], listed(noc, tmp_path / "run")
    assert len(legal) == topics["Legal"]["documents"] == 8 and all("lawyer" in text for text in legal)
    assert "lawyer" in [word["text"] for word in topics["Legal"]["words"]]
    assert topics["all topics"]["documents"] == 320 and "'Legal' has 8 document(s)" in told


@pytest.mark.parametrize("seed", SEEDS)
def test_each_code_gets_its_own_tickets(train, tagged, seed):
    """The tickets of one product have three codes, and differ in nothing else."""
    draw = random.Random(seed)

    def remark(_, product):
        code = draw.choice({"phone": [401, 402, 4010], "kettle": [503]}.get(product, [404]))
        return draw.choice(["It shows error {}.", "Error: {} again.", "I got error code {}!", ""]).format(
            code
        )

    documents = list(tickets(320, seed, remark))
    train({"Error 401": ["error 401"], "Error 503": ["error 503", "unavailable"]}, documents, "--seed", seed)
    found = tagged()
    for code in (401, 503):
        wanted = [each["text"] for each in documents if str(code) in each["text"].replace("4010", "")]
        assert found[f"Error {code}"] == wanted and len(wanted) > 10


@pytest.mark.parametrize("seed", SEEDS)
def test_what_one_product_mentions_more_often_does_not_name_that_product(train, tagged, seed):
    draw = random.Random(seed)

    def remark(_, product):
        return "It broke." * (draw.random() < (0.3 if product == "kettle" else 0.07))

    documents = list(tickets(600, seed, remark))
    told = train({"Broke": ["broke"], "Books": ["author", "plot"]}, documents, "--seed", seed)
    found = tagged()
    assert all("broke" in text for text in found["Broke"])
    assert len(found["Broke"]) > 0.9 * sum("broke" in each["text"] for each in documents)
    # A real subject still takes the documents that lack its seed words.
    novels = {
        each["text"] for each in documents if each["product"] == "novel" and "broke" not in each["text"]
    }
    assert set(found["Books"]) >= novels and any(
        "author" not in text and "plot" not in text for text in novels
    )
    assert "by its seed words alone" in told and "% of them have a seed word" in told


def test_a_common_mention_takes_no_document_from_a_smaller_topic_of_the_guide(train, tagged):
    documents = list(
        tickets(320, 0, lambda number, _: "A pity. " * (number % 3 == 0) + LAWYER * (number % 41 == 0))
    )
    train({"Books": ["author", "plot"], "Regret": ["pity"], "Legal": ["lawyer"]}, documents)
    found, texts = (
        tagged(),
        {each["text"]: each["product"] for each in documents if "lawyer" not in each["text"]},
    )
    assert found["Books"] == [text for text, product in texts.items() if product == "novel"]
    assert found["Regret"] == [
        text for text, product in texts.items() if product != "novel" and "pity" in text
    ]
    assert len(found["Legal"]) == 8


def test_a_seed_may_be_a_ready_made_word(train, noc, tmp_path):
    """Its pinned leaf may get only a few of the documents, and must then not stand for all."""
    documents = [{"tokens": [["New York", "NASA"], ["rocket"]]}, {"tokens": [["oven", "pan"]]}] * 20
    assert "lacks" not in train({"City": ["New York"]}, documents)
    assert listed(noc, tmp_path / "run")["City"]["documents"] == 20


@pytest.mark.thorough
def test_such_a_topic_can_be_edited_and_retrained_and_leaves_nothing_when_dropped(noc, tmp_path, tagged):
    documents, store = strays(0), tmp_path / "store"
    corpus, guide = write_documents(tmp_path / "in.jsonl", documents[:300]), tmp_path / "guide.toml"
    retrain = "retrain", store, corpus, "--sweeps", 10, "--held-out", 0
    noc(*retrain, "--guide", write_guide(guide, {"Legal": ["lawyer"]}))
    legal = listed(noc, store)["Legal"]["id"]
    noc("edit", store, "--name", f"{legal}=Threats")
    write_documents(corpus, [*documents, {"text": "The lawyer has the kettle."}])
    noc(*retrain)
    assert len(tagged(store)["Threats"]) == 9 and listed(noc, store)["Threats"]["id"] == legal
    noc("edit", store, "--drop", legal)
    noc("report", store, "--corpus", corpus, "--full-text", "-o", tmp_path / "page.html")
    assert "rumpole" not in json.dumps(page_data(tmp_path / "page.html")).lower()
    assert sum("lawyer" in text for text in tagged(store)["no topic"]) == 9


@pytest.mark.parametrize("options", [(), pytest.param(("--model", "lda"), marks=pytest.mark.thorough)])
def test_themes_counts_the_guides_topics_and_gathers_the_others(noc, tmp_path, train, tagged, options):
    documents = list(themed_documents([40] * 6, 20, 0))
    documents[0]["text"] += " error 7"
    train(
        {"First": ["t0w0", "t0w1"], "Seven": ["error 7"]}, documents, "--themes", 4 + len(options), *options
    )
    levels = Counter(topic["level"] for topic in listed(noc, tmp_path / "run").values())
    assert levels[1] == 4 + len(options) and not (options and levels[2])
    assert tagged()["First"] == [each["text"] for each in documents[1:40]]


@pytest.mark.thorough
def test_leaves_outside_a_guide_that_fills_the_first_level_get_one_more_theme(train, tagged):
    told = train({"Tents": PRODUCTS["tent"].split()[:3]}, strays(0), "--themes", 1)
    assert "--themes 1 is not met" in told and sorted(map(len, tagged().values())) == [80, 240]
