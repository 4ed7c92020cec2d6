"""`noc topics --examples`."""

import csv

import pytest
from everyday import words_of
from planted import write_documents
from shop import shop_documents


@pytest.fixture
def quoted(noc, shop_run, tmp_path):
    def run(documents, *options, model=shop_run):
        corpus = write_documents(tmp_path / "in.jsonl", documents)
        return noc("topics", model, "--corpus", corpus, "--json", *options)["topics"]

    return run


def about_phones(topics):
    return next(topic for topic in topics[1:] if "battery" in str(topic["words"]))


def test_each_topic_quotes_different_documents_of_its_own(quoted):
    documents = {document["id"]: document for document in shop_documents()}
    root, *topics = quoted(documents.values())
    for topic in (root, *topics):
        assert len({example["text"] for example in topic["examples"]}) == 3
        assert all(example["text"] in documents[example["id"]]["text"] for example in topic["examples"])
        subjects = {documents[example["id"]]["label"] for example in topic["examples"]}
        assert len(subjects) == (3 if topic is root else 1)


def test_a_quote_is_the_typical_part_and_copies_count_once(quoted):
    screen, charger, camera, signal, *others = words_of("phone")
    typical = f"The {screen}, the {charger}, the {camera} and the {signal} are fine."
    padding = "It was as it was, and so it is. " * 10
    documents = [{"id": "mixed", "text": f"The {screen} and the {charger}, with a kettle."}]
    documents += [{"id": f"copy {number}", "text": f"{padding}{typical} {padding}"} for number in range(40)]
    documents += [{"id": "other", "text": f"I like the {', the '.join(others[:3])}."}]
    examples = about_phones(quoted(documents, "--examples", 5))["examples"]
    assert [example["id"] for example in examples] == ["copy 0", "other", "mixed"]
    assert typical in examples[0]["text"] and len(examples[0]["text"]) <= 240


def test_documents_of_a_dropped_topic_or_of_none_are_not_quoted(noc, quoted, shop_run, tmp_path):
    noc("edit", shop_run, "--drop", about_phones(quoted([{"text": ""}]))["id"], "-o", tmp_path / "m.noc")
    topics = quoted(shop_documents(30), "--examples", 100, model=tmp_path / "m.noc")
    subjects = {document["id"]: document["label"] for document in shop_documents(30)}
    ids = {example["id"] for topic in topics for example in topic["examples"]} - {"rare"}
    assert {subjects[each] for each in ids} == {"kitchen", "book"}


def test_quotes_stay_text_in_a_table_and_on_a_terminal(noc, shop_run, tmp_path):
    text = "=1+1 [red] \u202e The screen, the charger and the camera."
    corpus = write_documents(tmp_path / "in.jsonl", [{"id": "@a", "text": text}])
    command = "topics", shop_run, "--corpus", corpus, "--examples", 2
    noc(*command, "-o", tmp_path / "topics.csv")
    root = next(csv.DictReader((tmp_path / "topics.csv").read_text().splitlines()))
    assert list(root.values())[-4:] == [f"'{text}", "'@a", "", ""]
    assert "“=1+1 [red] \\u202e The screen, the charger and the camera.”  (@a)" in noc(*command).stdout


def test_bad_requests(refused, shop_run, tmp_path):
    corpus = write_documents(tmp_path / "in.json", [{"text": "The screen."}])
    assert "Add --corpus" in refused("topics", shop_run, "--examples", 2)
    assert "also an input" in refused("topics", shop_run, "--corpus", corpus, "-o", corpus)
