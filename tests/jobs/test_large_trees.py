"""Tagging with thousands of planted topics, whose model is built straight from their counts."""

import tracemalloc
from dataclasses import replace
from itertools import product
from string import ascii_lowercase

import numpy as np
import pytest

from noc_core.arrays import Tally
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.passages import Passages
from noc_core.editing.edits import Edits, edit_model
from noc_core.estimator import TopicModel
from noc_core.evaluation.held_out import evaluate
from noc_core.inference import draws, predictor
from noc_core.inference.batches import document_batches
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.mixes import heavy_mixes, whole_mixes
from noc_core.inference.model_predictor import predictor_of
from noc_core.inference.tagging import Tagger, TagOptions, infer_draws, tag_batch
from noc_core.model.counts import Counts
from noc_core.model.leaf_words import Calibration, LeafWords
from noc_core.model.model_file import read_model
from noc_core.model.parameters import Hyperparameters
from noc_core.model.usage import WordUsage
from noc_core.phrases.table import PhraseTable
from noc_core.reading.documents import Document
from noc_core.sampling.restaurants import Restaurants
from noc_core.search.ranking import search
from noc_core.topics.catalogue import catalogue_of
from noc_core.tree import Tree

WORDS, OWN_WORDS = 3000, 12  # so that each word belongs to many unrelated topics
DEEP = Tree(np.append(-1, np.arange(13 + 13**2 + 13**3) // 13))
FLAT = Tree(np.append(-1, np.zeros(2100, int)))


class Planted:
    def __init__(self, small, tree):
        self.random, self.tree = np.random.default_rng(0), tree
        self.words = self.random.integers(WORDS, size=(len(tree), OWN_WORDS))
        self.leaves = np.flatnonzero(tree.child_counts() == 0)
        topics, words = self.tokens(np.repeat(self.leaves, 100))
        settings, hyper = small.settings, Hyperparameters.initial(small.settings, tree.levels().max() + 1)
        parameters = replace(
            small.parameters,
            tree=tree,
            weights=tree.shares_among_siblings(np.ones(len(tree))),
            base=np.full(WORDS, 1 / WORDS),
            switches=np.tile([9, 1], (WORDS, 1)),
            hyper=replace(hyper, concentrations=np.full(settings.ngram, 5.0)),
        )
        counts = Counts.of(topics, words, np.zeros(len(words), np.uint8), settings.ngram)
        nothing = Tally.of(np.zeros(0, np.int64))
        self.model = replace(
            small,
            vocabulary=["q" + "".join(letters) for letters in product(ascii_lowercase, repeat=3)][:WORDS],
            parameters=parameters,
            ids=np.arange(len(tree)),
            cooccurrence=nothing,
            phrases=PhraseTable.empty(),
            leaf_words=LeafWords.of(
                Passages(words, np.full(5 * len(self.leaves), 20)), np.repeat(self.leaves, 5), len(tree)
            ),
            calibration=Calibration.guess(),
            usage=WordUsage(np.zeros(len(tree), int), nothing),
        ).with_seatings([Restaurants.with_fewest_tables(counts, parameters).seating()])

    def tokens(self, leaves):
        """A topic and a word for each leaf. Half of a topic's tokens go up to its parent."""
        topics, rises = leaves, self.random.geometric(0.5, len(leaves)) - 1
        for level in range(3):
            topics = np.where(rises > level, self.tree.parents[topics].clip(0), topics)
        words = self.words[topics, self.random.integers(OWN_WORDS, size=len(topics))]
        return topics.astype(np.int32), words.astype(np.int32)

    def documents(self, count, themes=1, length=20):
        """The documents, and the leaves of each. One theme follows another."""
        leaves = self.random.choice(self.leaves, (count, themes))
        rows = self.tokens(np.repeat(leaves, length))[1].reshape(count, -1).tolist()
        return [Document("", "", [[self.model.vocabulary[word]] for word in row]) for row in rows], leaves


@pytest.fixture(scope="module")
def deep(small_run):
    return Planted(read_model(str(small_run)), DEEP)


def encoded(model, documents):
    return EncodedDocuments.concatenate([batch.encoded for batch in document_batches(model, documents)])


def draws_of(model, documents):
    return draws.Draws.concatenate(
        [infer_draws(model, batch, 1) for batch in document_batches(model, documents)]
    )


def share_found(model, documents, leaves):
    """Of the planted leaves, those that are among as many of their document's heaviest leaves."""
    tree = model.parameters.tree
    found = draws_of(model, documents).dense(len(tree)) * (tree.child_counts() == 0)
    heaviest = np.argsort(-found, axis=1)[:, : leaves.shape[1]]
    return (leaves[:, :, None] == heaviest[:, None, :]).any(axis=2).mean()


@pytest.mark.thorough
@pytest.mark.parametrize(("themes", "length"), [(1, 8), (1, 60), (2, 30), (4, 200)])
@pytest.mark.parametrize("tree", [DEEP, FLAT], ids=["deep", "flat"])
def test_a_descent_finds_planted_leaves_as_often_as_a_scan(small_run, monkeypatch, tree, themes, length):
    planted = Planted(read_model(str(small_run)), tree)
    documents, leaves = planted.documents(400 // themes, themes, length)
    assert predictor_of(planted.model).is_large()
    descended = share_found(planted.model, documents, leaves)
    monkeypatch.setattr(predictor, "MOST_SCANNED", len(tree))
    scanned = share_found(planted.model, documents, leaves)
    assert scanned > 0.7 and descended >= scanned - 0.01


def test_tags_do_not_depend_on_the_other_documents(deep, monkeypatch):
    documents = deep.documents(40, 2, 150)[0] + deep.documents(60)[0] + [Document("", "")]
    together = list(Tagger(deep.model, TagOptions(), workers=2).tag(documents))
    monkeypatch.setattr(draws, "MOST_CELLS", 700)
    assert list(Tagger(deep.model, TagOptions()).tag(documents[::-1])) == together[::-1]


@pytest.mark.parametrize("least", [0, 0.001, 0.05])
@pytest.mark.parametrize(
    "edits",
    [None, Edits(moves=[(20, 9), (300, 40)], merges=[[200, 900, 1500]], drops=[5, 60])],
    ids=["as learnt", "edited"],
)
def test_light_subtrees_are_handed_up_without_a_change_in_the_tags(deep, edits, least):
    model = edit_model(deep.model, edits) if edits else deep.model
    catalogue, laid_out = catalogue_of(model), predictor_of(model)
    found = draws_of(model, deep.documents(50, 2, 2)[0])
    whole = np.concatenate(list(whole_mixes(catalogue, laid_out, found)))
    heavy = heavy_mixes(catalogue, laid_out, found, least)
    due, given = (catalogue.tree.subtree_sums(mixes.T) for mixes in (whole, heavy.toarray()))
    is_listed = (due >= least * 1.0001) | (given > 0)
    np.testing.assert_allclose(given[is_listed], due[is_listed], rtol=1e-4)
    assert heavy.nnz < whole.size / 5 if least else heavy.nnz == np.count_nonzero(whole)


@pytest.mark.parametrize("prune", [4, 1000])
def test_a_pruned_tree_is_descended_even_where_words_have_no_dish(deep, prune):
    rows = list(Tagger(deep.model, TagOptions(), prune=prune).tag(deep.documents(20)[0]))
    assert [sum(topic["weight"] for topic in row["topics"]) for row in rows] == pytest.approx([1] * 20, 1e-3)


def test_the_probabilities_of_all_words_sum_to_one(deep):
    (mix,) = DocumentFitter(predictor_of(deep.model), encoded(deep.model, deep.documents(1)[0])).mixes()
    every_word = encoded(deep.model, [Document("", "", [[word] for word in deep.model.vocabulary])])
    given = DocumentFitter(predictor_of(deep.model), every_word).probabilities([mix])
    assert given.sum() == pytest.approx(1, rel=1e-4)


USES = {
    "fit": lambda model, documents: DocumentFitter(predictor_of(model), encoded(model, documents)).fit(1),
    "tag_batch": lambda model, documents: tag_batch(model, next(document_batches(model, documents)), 1),
    "infer": lambda model, documents: sum(1 for _ in Tagger(model, TagOptions()).tag(documents)),
    "evaluate": lambda model, documents: evaluate(model, [replace(each, label="a") for each in documents]),
    "search": lambda model, documents: search(model, documents, model.vocabulary[0], len(documents)),
    "transform": lambda model, documents: (
        TopicModel()._hold(model).transform([each.runs for each in documents], level=1)
    ),
}


@pytest.mark.thorough
@pytest.mark.parametrize("use", USES)
def test_memory_does_not_follow_topics_times_documents(deep, use):
    def peak(count):
        documents = deep.documents(count, length=6)[0]
        tracemalloc.start()
        try:
            USES[use](deep.model, documents)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    USES[use](deep.model, deep.documents(2)[0])  # builds what is kept with the model
    # One array in single precision would take four bytes for each topic of each document.
    assert peak(3500) - peak(1000) < 3 * len(DEEP) * 2500
