"""A retrain holds one section of a model at a time, and loses nothing by it."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from planted import planted_documents
from tiers import mostly_thorough

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.inference import predictor as predictors
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.predictor import Predictor
from noc_core.model.counts import Counts, Seating
from noc_core.model.kinds import MODEL_KINDS
from noc_core.model.leaf_words import LeafWords
from noc_core.model.model_file import model_path, read_model, write_model
from noc_core.storage.blocks import pack
from noc_core.storage.encoding import Sections
from noc_core.tree import Tree


@pytest.mark.parametrize(
    "kind",
    mostly_thorough(MODEL_KINDS, quick=["noc", "noc-buddy"]),
)
def test_documents_fit_their_own_ngrams_as_they_fit_the_whole_model(
    noc, small_corpus, tmp_path, monkeypatch, kind
):
    noc("train", small_corpus, "-o", tmp_path, "--model", kind, "--sweeps", 3)
    model = read_model(str(tmp_path))
    numbers = {word: number for number, word in enumerate(model.vocabulary)}
    texts = [*planted_documents(3, 2, 3, length=30), *planted_documents(3, 2, 3, seed=1)]
    runs = [[run for run in text["tokens"] if numbers.keys() >= set(run)] for text in texts]
    documents = EncodedDocuments.of(runs, numbers.get).cut_runs()
    whole = Predictor.of(model.parameters, model.seatings())
    part = Predictor.for_documents(model.parameters, model.seatings(), model.settings.ngram, documents)
    assert len(part.dish_topics) < 0.7 * len(whole.dish_topics)

    def results(predictor):
        fitter = DocumentFitter(predictor, documents)
        return [list(fitter.mixes()), *fitter.complete(), *fitter.fit()[1:], *fitter.fit(7)[1:]]

    for most_scanned in (1000, 0):  # so that the tree is scanned, and then descended
        monkeypatch.setattr(predictors, "MOST_SCANNED", most_scanned)
        assert all(map(np.array_equal, results(part), results(whole)))


def with_ballast(model, sections):
    """Adds sections of random phrases, each for a new sibling of the last leaf."""
    random, topics = np.random.default_rng(0), len(model.ids) + sections
    seatings = list(model.seatings())
    for topic in range(len(model.ids), topics):
        words = random.integers(len(model.vocabulary), size=15_000)
        counts = Counts.of(np.full(len(words), topic), words, np.arange(len(words)) > 0, model.settings.ngram)
        seatings.append(Seating(counts, counts.occurrences, np.ones_like(counts.occurrences)))
    tree = Tree(np.pad(model.parameters.tree.parents, (0, sections), mode="edge"))
    weights = np.append(model.parameters.weights, [1e-9] * sections)
    return replace(
        model,
        parameters=replace(model.parameters, tree=tree, weights=weights),
        sizes=np.pad(model.sizes, (0, sections)),
        ids=np.arange(topics),
        usage=replace(model.usage, documents=np.pad(model.usage.documents, (0, sections))),
        leaf_words=LeafWords.counted(
            np.pad(model.leaf_words.passages, (0, sections)), model.leaf_words.words
        ),
        sections=Sections.of(list(map(pack, seatings))),
    )


@pytest.mark.thorough
def test_a_retrains_peak_follows_a_section_and_not_their_sum(store, documents):
    path = model_path(str(store.path))
    model = with_ballast(read_model(path), 80)
    write_model(path, model)
    tracemalloc.start()
    try:
        # The jobs run in this process too, so the peak covers the driver, the tasks and the gate.
        store.retrain(documents[:320], "--sweeps", 1, "--force")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert store.newest()["start"] == "warm" and store.newest()["previous_perplexity"]
    assert peak < sum(model.sections.sizes) / 2
