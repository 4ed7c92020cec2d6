"""`noc edit --split` gives one topic subtopics, and leaves the rest as it is."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from planted import planted_documents, planted_phrases, source_of, write_documents

from noc_core import load
from noc_core.editing.edits import Edits
from noc_core.editing.splitting import Splits, edit_and_split
from noc_core.errors import InputError
from noc_core.inference import batches
from noc_core.model.model_file import read_model
from noc_core.reading.in_memory import as_documents
from noc_core.tree_search import passage_sample

PAIR = ("b0l0", "b0l1")


def documents_with_a_pair(count=400):
    """Branch 0 has two leaves, and the other two branches have none."""
    for document in planted_documents(3, 2, count, length=40):
        runs = document["tokens"]
        if document["label"] != "b0":
            runs = [[word.replace("l1", "l0") for word in run] for run in runs]
        yield {"tokens": runs}


def leaf_of(document):
    return next((word[:4] for run in document["tokens"] for word in run if word[:4] in PAIR), None)


def topics_of(noc, model):
    return {topic["id"]: topic for topic in noc("topics", model, "--json")["topics"]}


def tags_of(noc, model, corpus):
    return [json.loads(line)["topic"] for line in noc("infer", model, corpus).stdout.splitlines()]


def children_of(topics, parent):
    return {source_of(topic): each for each, topic in topics.items() if topic["parent"] == parent}


def holder_of(topics, branch):
    return next(each for each, topic in topics.items() if source_of(topic).startswith(branch))


@dataclass
class Case:
    documents: list
    corpus: Path
    run: Path
    split: Path
    pair: int
    single: int


@pytest.fixture(scope="module")
def case(noc, tmp_path_factory):
    folder, documents = tmp_path_factory.mktemp("split"), list(documents_with_a_pair())
    corpus, run = write_documents(folder / "corpus.jsonl", documents), folder / "run"
    noc("train", corpus, "-o", run, "--sweeps", 20, "--max-topics", 4, "--workers", 1)
    topics = topics_of(noc, run)
    pair, single = holder_of(topics, "b0"), holder_of(topics, "b1")
    noc("edit", run, "--split", pair, "--corpus", corpus, "-o", folder / "split.noc")
    return Case(documents, corpus, run, folder / "split.noc", pair, single)


def test_a_pair_that_was_forced_into_one_leaf_is_split(noc, case):
    topics = topics_of(noc, case.split)
    children = children_of(topics, case.pair)
    assert set(children) == set(PAIR) and sorted(children.values()) == [4, 5]
    assert source_of(topics[case.pair]) == "b0"
    tags, model = tags_of(noc, case.split, case.corpus), read_model(str(case.split))
    for leaf, child in children.items():
        own = [tag for tag, document in zip(tags, case.documents, strict=True) if leaf_of(document) == leaf]
        assert own.count(child) > 0.6 * len(own) and set(own) <= {child, case.pair}
        assert model.usage.documents[model.ids == child] == pytest.approx(own.count(child), rel=0.2)
        assert set(planted_phrases(leaf)) <= {phrase["text"] for phrase in topics[child]["phrases"]}
        assert leaf in topics[child]["label"]


def test_the_rest_stays(noc, case):
    before, after = topics_of(noc, case.run), topics_of(noc, case.split)
    for each in before.keys() - {0, case.pair}:
        for field in ("parent", "label", "words", "phrases"):
            assert after[each][field] == before[each][field]
    assert [after[each]["documents"] for each in before] == [topic["documents"] for topic in before.values()]
    users = [read_model(str(model)).word_documents().sum(axis=0) for model in (case.run, case.split)]
    assert np.array_equal(*users)
    old, new = (tags_of(noc, model, case.corpus) for model in (case.run, case.split))
    assert [case.pair if tag in (4, 5) else tag for tag in new] == old


def test_the_split_model_predicts_better_and_has_a_page(noc, case, tmp_path):
    unseen = write_documents(tmp_path / "unseen.jsonl", list(documents_with_a_pair(500))[400:])
    before, after = (noc("evaluate", model, unseen, "--json") for model in (case.run, case.split))
    assert after["perplexity"] < before["perplexity"]
    noc("report", case.split, "--corpus", case.corpus, "-o", tmp_path / "page.html")
    assert topics_of(noc, case.split)[4]["label"] in (tmp_path / "page.html").read_text()


@pytest.mark.thorough
@pytest.mark.parametrize("options", [("--model", "noc"), ("--model", "noc-dp"), ("--ngram", 1)])
def test_every_model_with_a_tree_can_be_split(noc, case, tmp_path, options):
    run, split = tmp_path / "run", tmp_path / "split.noc"
    noc("train", case.corpus, "-o", run, "--sweeps", 10, "--max-topics", 4, "--workers", 1, *options)
    pair = holder_of(topics_of(noc, run), "b0")
    noc("edit", run, "--split", pair, "--corpus", case.corpus, "-o", split)
    assert set(children_of(topics_of(noc, split), pair)) == set(PAIR)


def test_many_batches_and_a_thinned_sample_count_every_token(case, monkeypatch):
    whole = read_model(str(case.split))
    monkeypatch.setattr(batches, "BATCH_DOCUMENTS", 50)
    monkeypatch.setattr(passage_sample, "SAMPLE_TOKENS", 1500)
    splits = Splits([case.pair], as_documents([document["tokens"] for document in case.documents]))
    model = edit_and_split(read_model(str(case.run)), Edits(), splits)
    assert model.sizes.sum() == whole.sizes.sum()
    assert model.sizes == pytest.approx(whole.sizes, rel=0.15)
    assert np.array_equal(model.with_rare_words().tokens.keys, model.tokens.keys)


def test_two_leaves_of_a_deeper_tree_are_split_at_once(noc, tmp_path):
    corpus, run = (
        write_documents(tmp_path / "c.jsonl", planted_documents(3, 2, 500, length=40)),
        tmp_path / "r",
    )
    noc("train", corpus, "-o", run, "--sweeps", 10, "--max-topics", 4, "--workers", 1)
    ids = [holder_of(topics_of(noc, run), f"b{branch}") for branch in range(3)]
    first, second = tmp_path / "first.noc", tmp_path / "second.noc"
    noc("edit", run, "--split", 2, "--name", "2=Mine", "--corpus", corpus, "-o", first)
    noc("edit", first, "--split", 1, "--split", 3, "--corpus", corpus, "-o", second)
    before, after = topics_of(noc, first), topics_of(noc, second)
    for branch, topic in enumerate(ids):
        assert set(children_of(after, topic)) == {f"b{branch}l0", f"b{branch}l1"}
    assert after[2]["label"] == "Mine" and all(
        after[each]["words"] == before[each]["words"] for each in (4, 5)
    )
    topics = np.concatenate(
        [np.unique(each.counts.ngrams.topics()) for each in read_model(str(second)).seatings()]
    )
    assert topics.tolist() == list(range(10))


def test_refusals_write_nothing(noc, case, tmp_path):
    half = write_documents(tmp_path / "half.jsonl", case.documents[:200])
    thrice = write_documents(tmp_path / "thrice.jsonl", case.documents * 3)
    flat, given = tmp_path / "flat", ("--corpus", case.corpus)
    noc("train", half, "-o", flat, "--model", "lda", "--topics", 3, "--sweeps", 2, "--workers", 1)
    for message, *arguments in [
        (f"no split of topic {case.single}", case.run, "--split", case.single, *given),
        (f"no split of topic {case.single}", case.run, "--split", f"{case.pair},{case.single}", *given),
        ("whole training corpus", case.run, "--split", case.pair, "--corpus", half),
        ("train on this one first", case.run, "--split", case.pair, "--corpus", thrice),
        ("Add --corpus", case.run, "--split", case.pair),
        ("Add --split", case.run, "--name", "1=One", *given),
        ("leaves: 1, 2, 3.", case.run, "--split", 0, *given),
        ("leaves: 4, 5.", case.split, "--split", case.pair, *given),
        ("no topic 9", case.run, "--split", 9, *given),
        ("no topic 1", case.run, "--drop", 1, "--split", 1, *given),
        ("was merged", case.run, "--merge", "1,2", "--split", 1, *given),
        ("one level", flat, "--split", 1, *given),
    ]:
        assert message in noc("edit", *arguments, "-o", tmp_path / "new.noc", exit_code=2).output
        assert not (tmp_path / "new.noc").exists()


def test_python_splits_as_the_command_does(case, tmp_path):
    model, documents = load(case.run), [document["tokens"] for document in case.documents]
    with pytest.raises(InputError, match="go together"):
        model.edit(split=[case.pair])
    model.edit(split=[case.pair], corpus=iter(documents)).save(tmp_path / "saved.noc")
    assert (tmp_path / "saved.noc").read_bytes() == case.split.read_bytes()


@pytest.mark.thorough
@pytest.mark.parametrize("options", [(), ("--max-topics", 20), ("--depth", 2), ("--from-scratch",)])
def test_a_stores_split_lasts_through_a_retrain(noc, case, tmp_path, options):
    store, common = tmp_path / "store", ("--sweeps", 20, "--workers", 1)
    noc("retrain", store, case.corpus, *common, "--max-topics", 4)
    pair = holder_of(topics_of(noc, store), "b0")
    noc("edit", store, "--split", pair, "--corpus", case.corpus)
    children = children_of(topics_of(noc, store), pair)
    changes = json.loads(max(store.glob("versions/*/changes.json")).read_text())
    assert {each["id"]: each["parent"] for each in changes["born"]} == {4: pair, 5: pair}
    assert len(changes["kept"]) == 4 and set(children) == set(PAIR)
    # The gate's documents stay unlearnt.
    model = read_model(str(store))
    assert model.usage.documents.sum() == model.documents < len(case.documents)

    noc(
        "retrain",
        store,
        write_documents(tmp_path / "more.jsonl", documents_with_a_pair(450)),
        *common,
        *options,
    )
    assert children_of(topics_of(noc, store), pair) == children
