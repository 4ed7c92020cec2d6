from dataclasses import replace

import numpy as np
import pytest
from planted import noise_documents

from noc_core.corpus.documents import Document
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.lottery import lot_of
from noc_core.retraining.gate import judge_model
from noc_core.retraining.policy import Policy
from noc_core.retraining.translation import translate_model
from noc_core.storage.model_file import read_model
from noc_core.training.chain import Chain


def refused(store, *arguments):
    before = store.versions(), store.model()
    message = store.retrain(*arguments, exit_code=3).stderr.splitlines()[-1]
    assert (store.versions(), store.model()) == before and "--force" in message
    return message


def test_a_corpus_that_shrank(store, documents):
    assert "shrank" in refused(store, documents[:150])
    store.retrain(None, "--force")
    assert store.versions()[0] == 2 and "shrank" in store.newest()["overridden"][0]


def test_documents_that_lost_their_text(store, documents):
    assert "tokens" in refused(store, [{"tokens": each["tokens"][:5]} for each in documents[:300]])


def test_a_worse_model_is_refused_again_and_forced_without_more_training(noc, store):
    options = "--ngram", 1, "--model", "noc"
    assert "perplexity rose" in refused(store, None, *options)
    assert "perplexity rose" in refused(store, None, *options)
    assert noc("topics", store.path / "candidate", "--json")["topics"]
    assert "sweeps" not in store.retrain(None, *options, "--force").stderr
    assert store.newest()["perplexity"] > 1.05 * store.newest()["previous_perplexity"]


def test_a_collapsed_tree(store):
    assert "collapsed" in refused(store, None, "--max-topics", 2, "--max-perplexity-rise", 100)


def test_another_corpus_altogether(store):
    assert "no word that both versions know" in refused(store, noise_documents(200, 400, seed=1))


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(("damage", "cause"), [(np.nan, "parameters are not finite"), (0, "is not finite")])
def test_scores_that_are_not_finite(store, documents, monkeypatch, damage, cause):
    def finish(chain, state, finish=Chain.finish):
        model = finish(chain, state)
        base = model.parameters.base * damage
        return replace(model, parameters=replace(model.parameters, base=base))

    monkeypatch.setattr(Chain, "finish", finish)
    assert cause in refused(store, documents)


def test_no_version_is_trained_on_a_held_out_document(new_store, documents):
    marked = [{"tokens": [*each["tokens"], [f"mark{row}"]]} for row, each in enumerate(documents)]
    lots = [lot_of(Document("", None, each["tokens"])) for each in marked]
    for size in (300, 500):
        new_store.retrain(marked[:size][::-1], "--held-out", 12, "--min-count", 1, "--sweeps", 2)
        model = read_model(str(new_store.path))
        counted = {model.vocabulary[word] for word in model.seating.counts.unigrams()[1]}
        missing = [row for row in range(size) if f"mark{row}" not in counted]
        assert missing and missing == [row for row in range(size) if lots[row] < 12 / size]


def test_words_that_only_one_version_knows_cost_it_nothing(small_run):
    model = read_model(str(small_run))
    smaller = translate_model(model, model.vocabulary[::2])
    documents = EncodedDocuments.of(
        [[model.vocabulary[row : row + 2]] * 4 for row in range(50)], model.vocabulary.index
    )
    verdict = judge_model(model, smaller, documents, Policy(max_perplexity_rise=0))
    assert verdict.objections == [] and verdict.perplexity == pytest.approx(verdict.previous_perplexity)
