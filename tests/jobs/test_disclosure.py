"""What is shared holds only what was meant to be."""

import csv
import json
import random
from dataclasses import replace

import pytest
from planted import write_documents
from shop import page_data

from noc_core.text.stop_words import TextOptions

THEMES = {
    "phone": "charger touchscreen screen camera bluetooth wifi cable speaker",
    "kitchen": "oven whisk colander grater ladle toaster blender kettle",
    "book": "novel preface sequel ending plot narrator chapter villain",
    "complaint": "witness dismissal tribunal union settlement grievance harassment suspension",
}
ACCUSATION = "Zelda Quimby accused Norbert Vexley."
PERSONAL = "Card 4111-1111-1111-1111 declined. Call 555 867 5309 today. Write hans.meier@bücher.de"
SECRET = "Password hunter2xyz. " * 6 + "Kettle whisk ladle oven novel. KETTLE WHISK LADLE OVEN NOVEL. " * 4


def tickets(count=240, seed=0):
    draw = random.Random(seed)
    for number in range(count):
        theme = list(THEMES)[number % len(THEMES)]
        sentences = [" ".join(draw.sample(THEMES[theme].split(), 3)) + "." for _ in range(3)]
        extra = {"phone": PERSONAL, "complaint": ACCUSATION}.get(theme, "") if number != 1 else SECRET
        yield {"id": f"t{number}", "text": " ".join([*sentences, extra]), "label": theme}


def shared(noc, model, folder, *options):
    """All that the page and the listings of topics say."""
    noc("report", model, "-o", folder / "page.html", *options)
    noc("topics", model, "-o", folder / "topics.csv", "--top", 500)
    listed = noc("topics", model, "--json", "--top", 500)
    data = page_data(folder / "page.html") | {"source": "", "title": "", "edited": "", "plots": ""}
    texts = [topic["label"] for topic in listed["topics"]]
    texts += [term["text"] for topic in listed["topics"] for term in topic["words"] + topic["phrases"]]
    return " ".join(
        [json.dumps(data, ensure_ascii=False), *texts, (folder / "topics.csv").read_text()]
    ).lower()


def holding(topics, word):
    return next(topic["id"] for topic in topics if topic["id"] and word in str(topic["words"]))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_documents(tmp_path_factory.mktemp("tickets") / "tickets.jsonl", tickets())


def test_nothing_personal_and_nothing_of_one_document_is_shown(noc, corpus, tmp_path):
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 20)
    text = shared(noc, tmp_path / "run", tmp_path)
    for secret in ["4111", "867 5309", "meier", "bücher", "hunter2xyz", "password", "oven novel"]:
        assert secret not in text
    for common in ["declined", "zelda quimby", "colander"]:
        assert common in text


def test_a_model_of_the_older_rules_shows_no_personal_number(noc, corpus, tmp_path, monkeypatch):
    rules = TextOptions.rules
    monkeypatch.setattr(TextOptions, "rules", lambda self: replace(rules(self), version=2))
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 20)
    assert b"4111-1111" in (tmp_path / "run/model.noc").read_bytes()
    text = shared(noc, tmp_path / "run", tmp_path)
    for secret in ["4111", "867 5309", "hunter2xyz"]:
        assert secret not in text


def test_ready_made_words_that_are_personal_are_not_shown(noc, tmp_path):
    documents = [{"tokens": [["kettle", "ann@example.org", "5558675309"], ["oven"]]}] * 30
    noc("train", write_documents(tmp_path / "in.jsonl", documents), "-o", tmp_path / "run", "--sweeps", 5)
    text = shared(noc, tmp_path / "run", tmp_path)
    assert ["kettle" in text, "ann@" in text, "5558675309" in text] == [True, False, False]


@pytest.mark.thorough
@pytest.mark.parametrize(("count", "repeats", "is_shown"), [(4, 1, True), (24, 1, False), (24, 1200, True)])
def test_few_documents_show_their_own_words(noc, tmp_path, count, repeats, is_shown):
    documents = [
        {"text": f"Captain hero{number}x sails past harbour lights, under grey clouds tonight. " * repeats}
        for number in range(count)
    ]
    noc("train", write_documents(tmp_path / "in.jsonl", documents), "-o", tmp_path / "run", "--sweeps", 2)
    assert ("hero1x" in shared(noc, tmp_path / "run", tmp_path)) == is_shown


def test_the_users_stop_words_are_not_in_the_page(noc, corpus, tmp_path):
    (tmp_path / "names.txt").write_text('zelda\n"Norbert Vexley"\n')
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 5, "--extra-stop-words", tmp_path / "names.txt")
    text = shared(noc, tmp_path / "run", tmp_path)
    assert ["quimby" in text, "zelda" in text, "vexley" in text] == [True, False, False]


@pytest.mark.thorough
@pytest.mark.parametrize("retrained", [False, True])
def test_a_dropped_topic_leaves_no_trace(noc, corpus, tmp_path, retrained):
    store = tmp_path / "store"
    noc("retrain", store, corpus, "--sweeps", 20)
    noc("edit", store, "--drop", holding(noc("topics", store, "--json", "--top", 20)["topics"], "harassment"))
    if retrained:
        noc("retrain", store, write_documents(tmp_path / "more.jsonl", tickets(300)), "--sweeps", 20)
    for options in [(), ("--corpus", corpus), ("--corpus", corpus, "--full-text", "--by", "id")]:
        text = shared(noc, store, tmp_path, *options)
        assert [word for word in [*THEMES["complaint"].split(), "quimby", "vexley"] if word in text] == []
        assert "colander" in text
    assert len(page_data(tmp_path / "page.html")["documents"]) == 180


def test_a_dropped_topics_documents_have_no_topic_and_the_others_keep_theirs(noc, tmp_path):
    def tags(model):
        return {
            row["id"]: row["topic"] for row in map(json.loads, noc("infer", model, new).stdout.splitlines())
        }

    run, edited = tmp_path / "run", tmp_path / "edited.noc"
    noc("train", write_documents(tmp_path / "in.jsonl", tickets()), "-o", run, "--sweeps", 20)
    mixed = [
        {"id": "mostly", "text": "tribunal, grievance, union, harassment, oven, whisk, ladle", "label": "a"},
        {"id": "partly", "text": "tribunal, grievance, oven, whisk, ladle, toaster", "label": "a"},
    ]
    new = write_documents(tmp_path / "new.jsonl", [*mixed, *tickets(40, seed=1)])
    before = tags(run)
    noc("edit", run, "--drop", before["mostly"], "-o", edited)
    assert before["partly"] != before["mostly"] != 0
    assert tags(edited) == {name: 0 if topic == before["mostly"] else topic for name, topic in before.items()}
    rows = csv.DictReader(noc("breakdown", edited, new, "--by", "label").stdout.splitlines())
    counted = {row["input_label"]: int(row["documents"]) for row in rows if row["label"] == "no topic"}
    assert counted == {"a": 1, "complaint": 10, "book": 0, "kitchen": 0, "phone": 0}
