"""What becomes of the topics, on corpora whose truth is known."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from kernels import spell
from planted import planted_documents, planted_phrases, write_documents

from noc_core.model.counts import Counts, Seating
from noc_core.model.kinds import MODEL_KINDS
from noc_core.model.model_file import read_model
from noc_core.model.usage import WordUsage
from noc_core.phrases.table import PhraseTable
from noc_core.retraining.changes import Earlier, list_changes
from noc_core.retraining.lineage import inherit_ids
from noc_core.retraining.translation import translate_model
from noc_core.tree import Tree

pytestmark = pytest.mark.thorough


def ids_of(changes, kind):
    return {topic["id"] for topic in changes[kind]}


def without(documents, label):
    return [document for document in documents if document["label"] != label]


def tokens_in(documents):
    return sum(len(run) for document in documents for run in document["tokens"])


@pytest.mark.parametrize(("model", "also_old_themes"), [("noc", False), ("noc-buddy", True)])
def test_a_new_branch_is_found_and_the_old_ids_stay(new_store, model, also_old_themes):
    documents = list(planted_documents(4, 3, 1100))
    old = without(documents[:900], "b3")
    new = [each for each in documents[900 if also_old_themes else 0 :] if each not in old]
    options = "--model", model
    new_store.retrain(old, *options)
    before = new_store.meanings()
    new_store.retrain(old + new, *options)
    after, topics, changes = new_store.meanings(), new_store.topics(), new_store.changes()

    assert before.items() <= after.items() and ids_of(changes, "kept") == set(before)
    born = {after[topic_id]: topics[topic_id] for topic_id in ids_of(changes, "born")}
    assert set(born) == {"b3", "b3l0", "b3l1", "b3l2"} and len(after) == len(before) + 4
    assert after[born["b3"]["parent"]] == "root"
    phrases = {entry["id"]: entry["new_phrases"] for entry in changes["born"]}
    for leaf in ("b3l0", "b3l1", "b3l2"):
        assert born[leaf]["parent"] == born["b3"]["id"]
        assert set(planted_phrases(leaf)) <= set(phrases[born[leaf]["id"]])
    assert sum(entry["share_change"] for entry in changes["kept"] + changes["born"]) == pytest.approx(
        0, abs=1e-4
    )


def test_a_new_leaf_goes_under_its_old_branch(store, documents):
    before = store.meanings()
    leaf = [each for each in planted_documents(3, 3, 500, seed=1, length=40) if "b1l2" in str(each)]
    store.retrain(documents[:300] + leaf)
    after = store.meanings()
    assert [(after[born["id"]], before[born["parent"]]) for born in store.changes()["born"]] == [
        ("b1l2", "b1")
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_theme_keeps_its_one_id_while_it_grows(new_store, seed):
    old, growing = list(planted_documents(3, 2, 400, length=40)), list(planted_documents(3, 3, 3000, 1, 40))
    growing = [each for each in growing if "b1l2" in str(each)]
    holders = set()
    for size in (30, 60, 120, 300):
        new_store.retrain(old + growing[:size], "--seed", seed)
        holders |= {topic_id for topic_id, source in new_store.meanings().items() if source == "b1l2"}
    assert len(holders) == 1 and len(new_store.topics()) == 11


@pytest.mark.parametrize(("model", "topics"), [("noc-buddy", 10), ("lda", 7)])
def test_a_store_with_no_themes_gains_them(new_store, documents, model, topics):
    new_store.retrain(documents[:3], "--model", model)
    assert len(new_store.topics()) < 4
    new_store.retrain(documents, "--model", model, "--force")
    assert new_store.newest()["start"] == "warm" and len(new_store.topics()) == topics


def test_themes_hold_through_retrains(new_store, documents):
    for end in (300, 400):
        new_store.retrain(documents[:end], "--themes", 2)
        assert sum(topic["level"] == 1 for topic in new_store.topics().values()) == 2
    assert new_store.newest()["start"] == "warm"


def test_a_removed_theme_retires_and_its_ids_are_never_used_again(noc, store, documents):
    first = store.meanings()
    gone = {topic_id for topic_id, source in first.items() if source.startswith("b2")}
    store.retrain(without(documents, "b2"))
    assert gone and ids_of(store.changes(), "retired") == gone
    assert not any(word.startswith("b2") for word in read_model(str(store.path)).vocabulary)

    store.retrain(documents)
    returned = ids_of(store.changes(), "born")
    assert {store.meanings()[topic_id][:2] for topic_id in returned} == {"b2"} and min(returned) > max(first)

    noc("rollback", store.path)
    store.retrain(documents[1:])
    assert min(ids_of(store.changes(), "born")) > max(returned)


def test_from_scratch_keeps_the_ids(store, documents):
    before = store.meanings()
    store.retrain(documents[::-1], "--from-scratch", "--seed", 5)
    after = store.meanings()
    assert store.newest()["start"] == "cold"
    # A cold start on so few documents may divide one branch's words otherwise.
    assert before.keys() <= after.keys() and len(before.items() - after.items()) <= 1


@pytest.mark.parametrize("model", MODEL_KINDS)
def test_the_counts_are_those_of_the_corpus_as_it_stands(new_store, documents, model):
    options = "--model", model, "--held-out", 0, "--min-count", 1, "--sweeps", 10
    new_store.retrain(documents[:200], *options)
    corpus = [*documents[20:240], {"tokens": [["quite", "new"]]}]
    new_store.retrain(corpus, *options)
    assert new_store.newest()["start"] == "warm" and "quite" in read_model(str(new_store.path)).vocabulary
    assert sum(topic["tokens"] for topic in new_store.topics().values()) == tokens_in(corpus)
    assert len(new_store.changes()["kept"]) > len(new_store.topics()) / 2


def test_retrains_in_a_row_keep_the_tree_and_predict_as_a_cold_run_does(noc, store, documents, tmp_path):
    first = store.meanings()
    for end in range(325, 501, 25):
        store.retrain(documents[:end])
    last = store.meanings()
    assert set(first.values()) == {last[topic_id] for topic_id in first.keys() & last.keys()}
    noc("train", store.corpus, "-o", tmp_path / "cold")
    test = write_documents(tmp_path / "test.jsonl", planted_documents(3, 2, 200, seed=1, length=40))
    warm, cold = (noc("evaluate", model, test, "--json") for model in (store.path, tmp_path / "cold"))
    assert warm["perplexity"] < 1.05 * cold["perplexity"]
    assert warm["topics"] == pytest.approx(cold["topics"], abs=2)


def test_other_settings_retrain_and_another_shape_starts_cold(store):
    store.retrain(None, "--seed", 1)
    assert store.newest()["start"] == "warm"
    assert "--ngram has changed" in store.retrain(None, "--ngram", 2, "--force").stderr
    assert store.newest()["start"] == "cold" and store.changes()["kept"]


def test_workers_and_reducers_do_not_change_a_warm_model(store, new_store, documents):
    shutil.copytree(store.path, new_store.path)
    store.retrain(documents, "--shards", 2, "--sweeps", 2)
    new_store.retrain(documents, "--shards", 2, "--sweeps", 2, "--workers", 2, "--reducers", 3)
    assert store.versions()[0] == 2 and store.model() == new_store.model()


def test_a_merged_and_a_moved_topic_are_told_apart(small_run):
    def model_of(parents, texts):
        model = read_model(str(small_run))
        topics = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        words = np.concatenate(texts)
        counts = Counts.of(topics, words, np.zeros(len(words), np.uint8), model.settings.ngram)
        return replace(
            model,
            parameters=replace(model.parameters, tree=Tree(np.array(parents))),
            ids=np.arange(len(texts)) * 10,
            phrases=PhraseTable.empty(),
            usage=WordUsage(np.ones(len(texts), int), counts.unigrams()),
        ).with_seatings([Seating(counts, counts.occurrences, counts.occurrences)])

    last = model_of([-1, 0, 0, 1, 1, 2], [[0], [1] * 9, [2], [3] * 2, [4], [5]])
    new = model_of([-1, 0, 0, 1, 2], [[0], [2], [1] * 9 + [3] * 2, [4], [6]])
    model, _ = inherit_ids(new, last, 70, {})
    changes = list_changes(model, Earlier.of(last))
    assert model.ids.tolist() == [0, 20, 10, 40, 70]
    assert [(entry["id"], entry["into"]) for entry in changes["merged"]] == [(30, 10)]
    assert changes["moved"] == [{"id": 40, "from": 10, "to": 20}]
    assert ids_of(changes, "retired") == {50}


def test_translation_keeps_just_the_ngrams_of_the_words_that_stay(small_run):
    def table(model, vocabulary):
        return {
            (topic, *(vocabulary[word] for word in spell(each.counts.ngrams, row))): counts
            for each in model.seatings()
            for row, (topic, *counts) in enumerate(
                zip(
                    each.counts.ngrams.topics(),
                    each.counts.occurrences,
                    each.customers,
                    each.tables,
                    strict=True,
                )
            )
        }

    model = read_model(str(small_run))
    dropped = set(model.vocabulary[::3])
    vocabulary = ["new", *sorted(set(model.vocabulary) - dropped)]
    translated = translate_model(model, vocabulary)
    assert table(translated, vocabulary) == {
        key: counts for key, counts in table(model, model.vocabulary).items() if dropped.isdisjoint(key)
    }
    assert translated.parameters.base.sum() == pytest.approx(1) and translated.parameters.base.min() > 0
