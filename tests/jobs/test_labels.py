"""Labels are true of their topics' documents."""

import json
import random
from collections import Counter

import pytest
from everyday import SUBJECTS, reviews, words_of
from planted import write_documents


@pytest.fixture(scope="module")
def trained(noc, tmp_path_factory):
    folder, documents, draw = tmp_path_factory.mktemp("labels"), list(reviews(180)), random.Random(0)
    for document in documents:
        if document["label"] == "phone":  # all make the complaint, and half have each of the other terms
            terms = draw.sample([*words_of("phone"), *SUBJECTS["phone"][1]], 5) * 3
            document["text"] = "".join(f"The {term}. " for term in terms) + "It doesn't work."
        document["text"] += " Mr Smith said so, he said." * 3
    documents[2]["text"] += " The Lisbon girls." * 12
    corpus = write_documents(folder / "in.jsonl", documents)
    noc("train", corpus, "-o", folder / "run", "--sweeps", 30)
    rows = map(json.loads, noc("infer", folder / "run", corpus).stdout.splitlines())
    return noc("topics", folder / "run", "--json")["topics"], list(zip(documents, rows, strict=True))


def test_a_label_leads_with_what_its_documents_use_and_others_do_not(trained):
    topics, tagged = trained
    assert len(topics) == 1 + len(SUBJECTS)
    for topic in topics[1:]:
        own = [document for document, row in tagged if row["topic"] == topic["id"]]
        terms, subject = topic["label"].split(", "), own[0]["label"]
        assert set(terms) <= {*words_of(subject), *SUBJECTS[subject][1], "doesn't work"}
        assert sum(terms[0] in document["text"] for document in own) > len(own) / 2
        assert subject != "phone" or terms[0] == "doesn't work"


def test_documents_are_counted_as_infer_tags_them(trained):
    topics, tagged = trained
    counted = Counter(row["topic"] for _, row in tagged) | Counter({0: len(tagged)})
    # Training counts by one sample of the topics, which may misplace a document.
    assert {topic["id"]: topic["documents"] for topic in topics} == pytest.approx(dict(counted), abs=1)
