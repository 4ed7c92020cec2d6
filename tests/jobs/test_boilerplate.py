"""Footers, quoted replies and placeholders decide no topic."""

import json
from collections import Counter

import pytest
from mail import FOOTER, REPLY, SUBJECTS, messages, with_boilerplate
from planted import write_documents
from tiers import SEEDS
from toy_embedder import requests, write_embedder

from noc_core.jobs import vocabulary_phase


def tags(noc, model, corpus):
    return list(
        map(json.loads, noc("infer", model, corpus, "--keep", "label", "--level", 1).stdout.splitlines())
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["footer", "quoted"])
def test_messages_are_tagged_by_their_own_subject(noc, tmp_path, kind, seed):
    corpus = write_documents(tmp_path / "mail.jsonl", with_boilerplate(messages(320, seed), kind, seed=seed))
    told = noc("train", corpus, "-o", tmp_path / "run", "--seed", seed).stderr
    assert told.count("Set aside as boilerplate") == 1
    assert " ".join((FOOTER if kind == "footer" else REPLY).lower().split()[:4]) in told
    pairs = Counter(
        (row["label"], row.get("topic")) for row in tags(noc, tmp_path / "run", corpus)
    ).most_common(4)
    assert sum(count for _, count in pairs) >= 0.9 * 320
    assert len({label for (label, _), _ in pairs}) == len({topic for (_, topic), _ in pairs}) == 4
    topics = noc("topics", tmp_path / "run", "--json")["topics"]
    shown = {word["text"] for topic in topics for word in topic["words"]}
    assert shown <= {*" ".join(SUBJECTS.values()).split(), "today", "week", "issue", "trouble"}
    assert sum(topic["level"] == 1 for topic in topics) == 4


@pytest.mark.parametrize("seed", SEEDS)
def test_a_placeholder_has_no_topic(noc, tmp_path, seed):
    documents = messages(112, seed, words=60) + [{"text": "[No abstract available]", "label": ""}] * 12
    corpus = write_documents(tmp_path / "abstracts.jsonl", documents)
    told = noc("train", corpus, "-o", tmp_path / "run", "--seed", seed).stderr
    assert 'in 12 documents: "no abstract available"' in told
    assert [row["status"] for row in tags(noc, tmp_path / "run", corpus)] == ["ok"] * 112 + ["empty"] * 12
    assert "abstract" not in noc("topics", tmp_path / "run").stdout


def test_the_log_has_no_name_number_or_address(noc, tmp_path):
    corpus = write_documents(tmp_path / "mail.jsonl", with_boilerplate(messages(160), "varying"))
    told = noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 1).stderr
    assert 'documents: "sent on behalf of' in told
    assert not [each for each in ("5309", "example", "lee", "novak", "okafor") if each in told.lower()]


def test_one_model_however_the_corpus_is_divided_and_after_a_resume(noc, tmp_path, monkeypatch):
    documents = with_boilerplate(messages(160), "several") + [{"text": "[deleted]", "label": ""}] * 9
    noc("train", write_documents(tmp_path / "all.jsonl", documents), "-o", tmp_path / "one", "--sweeps", 2)
    monkeypatch.setattr(vocabulary_phase, "CHUNK_FORMS", 500)
    parts = [write_documents(tmp_path / f"{at}.jsonl", documents[at : at + 55]) for at in range(0, 169, 55)]
    command = "train", *parts, "-o", tmp_path / "many", "--sweeps", 2, "--reducers", 3
    noc(*command)
    (tmp_path / "many/model.noc").unlink()
    noc(*command)
    assert (tmp_path / "many/model.noc").read_bytes() == (tmp_path / "one/model.noc").read_bytes()


@pytest.mark.thorough
def test_a_retrain_keeps_the_old_boilerplate_out_and_finds_the_new(noc, tmp_path):
    old, new = with_boilerplate(messages(320), "footer"), with_boilerplate(messages(120, 1), "quoted")
    for documents in old, old + new:
        noc("retrain", tmp_path / "store", write_documents(tmp_path / "mail.jsonl", documents))
    plain = messages(40, 2)
    found = [
        tags(noc, tmp_path / "store", write_documents(tmp_path / "new.jsonl", documents))
        for documents in (plain, with_boilerplate(plain, "nested", 1))
    ]
    assert found[0] == found[1] and len({row["topic"] for row in found[0]}) == 4


@pytest.mark.thorough
def test_an_embedder_never_sees_boilerplate(noc, tmp_path):
    plain, embedder = list(requests(200, length=8)), write_embedder(tmp_path / "embedder")
    plain = [each | {"text": each["text"] + "."} for each in plain]
    corpora = [
        write_documents(tmp_path / f"{number}.jsonl", documents)
        for number, documents in enumerate([plain, with_boilerplate(plain, "footer")])
    ]
    # A store keeps the vectors, under the keys of their texts.
    for number, corpus in enumerate(corpora):
        options = "--embedder", embedder, "--sweeps", 1, "--held-out", 0
        noc("retrain", tmp_path / f"store{number}", corpus, *options)
    tables = [{path.name for path in (tmp_path / f"store{n}/vectors").iterdir()} for n in (0, 1)]
    assert tables[0] and tables[0] == tables[1]
    found = [[row["topics"] for row in tags(noc, tmp_path / "store1", corpus)] for corpus in corpora]
    assert found[0] == found[1]
