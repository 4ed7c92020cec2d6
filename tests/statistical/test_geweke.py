"""Geweke's (2004) test of the hyperparameters' draws.

Pairs of hyperparameters and a corpus are drawn forwards from the prior, and also by a chain that in turn
writes a new corpus and lets the product draw the hyperparameters given it. Both must have one distribution.
"""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from kernels import make_story, parameters_of
from reference.generative import DISCOUNT_RANGE, Exponential, Uniform, write_corpus

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.shard import Shard
from noc_core.model.kinds import MODEL_KINDS
from noc_core.sampling import hyperparameters, restaurants
from noc_core.sampling.restaurants import Restaurants
from noc_core.sampling.sampler import Assignments, count_ngrams
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics, total

pytestmark = pytest.mark.thorough

SHAPE = 3, 3, 4  # documents, runs, words
BASE = 0.3, 0.25, 0.2, 0.1, 0.1, 0.05
FORWARD_DRAWS = 1000
BATCHES = 25  # of the chain, for its standard errors
LIMIT = 5  # standard errors, for the worst of up to 80 means


class Experiment:
    """Hyperparameters are a dictionary, by (name, index)."""

    def __init__(self, model, word_concentration_mean, seed=0):
        kind, self.story = MODEL_KINDS[model], make_story([-1], [1], model, order=2, base=BASE)
        self.depth, self.plain, self.random = 2 if kind.flat else 3, Random(seed), np.random.default_rng(seed)
        self.priors = {("tree_concentration", ()): Exponential(5)}
        for name, size, prior in [
            ("choice_concentrations", self.depth - 1, Exponential(5)),
            ("concentrations", 2, Exponential(word_concentration_mean)),
            ("discounts", 2 * kind.discounted, Uniform(*DISCOUNT_RANGE)),
            ("switch_prior", 2 * kind.switched, Exponential(5)),
        ]:
            self.priors |= {(name, index): prior for index in range(size)}
        if not kind.flat:  # below the root, the reference also stops at topics that never get a child
            self.priors["stop_priors", (0, 0)] = Uniform(0.001, 2)

    def from_prior(self):
        return {key: prior.draw(self.plain) for key, prior in self.priors.items()}

    def write(self, values):
        lists = {"choice_concentrations": [1] * self.depth}
        for (name, index), value in values.items():
            if name == "stop_priors":
                lists[name] = [(value, self.story.stop_priors[0][1]), *self.story.stop_priors[1:]]
            elif index != ():
                lists.setdefault(name, [0, 0])[index] = value
        story = replace(self.story, **lists)
        story, corpus = write_corpus(story, values["tree_concentration", ()], self.depth, SHAPE, self.plain)
        return story, np.array(corpus)

    def update(self, values, story, corpus):
        words, topics, links = np.moveaxis(corpus, -1, 0)
        shard = Shard.of(EncodedDocuments.of(words.tolist(), int), 2)
        assignments = Assignments(topics.ravel().astype(np.int32), links.ravel().astype(np.uint8))
        parameters = parameters_of(story)
        hyper = replace(parameters.hyper, tree_concentration=values["tree_concentration", ()])
        parameters = replace(parameters, hyper=hyper)
        seeds = self.random.integers(2**63, size=len(story.parents), dtype=np.uint64)
        counts = count_ngrams(shard, parameters, assignments)
        seated = WordStatistics.of(Restaurants.draw(counts, parameters, seeds), parameters.kind)
        hyper = hyperparameters.draw_hyperparameters(
            parameters,
            DocumentStatistics.of(shard.documents, assignments, parameters, self.random),
            total([seated, WordStatistics.of_buddies(counts.bigrams())]),
            self.random,
        )
        return {(name, index): float(np.asarray(getattr(hyper, name))[index]) for name, index in values}

    def features(self, values, corpus):
        """Products with the corpus's figures catch a draw that keeps to the prior but ignores the corpus."""
        ranks = np.array([prior.rank(values[key]) - 0.5 for key, prior in self.priors.items()])
        words, topics, links = np.moveaxis(corpus, -1, 0)
        dishes = topics * len(BASE) + words
        pairs = (dishes[..., :-1] * len(BASE) + words[..., 1:])[links[..., 1:] > 0]
        figures = [
            len(np.unique(topics)),
            sum(len(np.unique(document)) for document in topics) / len(np.unique(topics)),
            len(np.unique(dishes)) / len(np.unique(topics)),
            (len(np.unique(pairs)) + 1) / (len(pairs) + 1),
            links.mean(),
        ]
        return ranks, figures

    def misfit(self, steps):
        forward, chain = [], []
        for _ in range(FORWARD_DRAWS):
            values = self.from_prior()
            forward.append(self.features(values, self.write(values)[1]))
        for _ in range(steps):
            story, corpus = self.write(values)
            values = self.update(values, story, corpus)
            chain.append(self.features(values, corpus))
        centre = np.mean([figures for _, figures in forward], axis=0)
        forward, chain = (
            np.array(
                [[*ranks, *ranks**2, *np.outer(ranks, figures - centre).ravel()] for ranks, figures in draws]
            )
            for draws in (forward, chain)
        )
        batches = chain.reshape(BATCHES, -1, chain.shape[1]).mean(axis=1)
        errors = np.sqrt(forward.var(axis=0) / len(forward) + batches.var(axis=0, ddof=1) / BATCHES)
        return np.abs((forward.mean(axis=0) - chain.mean(axis=0)) / errors).max()


@pytest.fixture(autouse=True)
def exact_seating(monkeypatch):
    """A reducer's single pass over the tables is an approximation."""
    monkeypatch.setattr(restaurants, "GIBBS_PASSES", 20)


@pytest.fixture(autouse=True)
def few_stops(monkeypatch):
    """Under the real prior most draws would stop at the root, and say nothing of the levels below."""
    monkeypatch.setattr(hyperparameters, "MOST_STOP", 2)


@pytest.fixture
def small_concentrations(monkeypatch):
    """Under the real prior, so few words seldom share a table, and would say little about a discount."""
    monkeypatch.setattr(hyperparameters, "WORD_CONCENTRATION_MEAN", 3)
    return 3


@pytest.mark.parametrize("model", ["noc-buddy", "crf-bc"])
def test_the_draws_keep_the_joint_distribution(model, small_concentrations):
    assert Experiment(model, small_concentrations).misfit(600) < LIMIT


def test_the_same_under_the_real_priors():
    assert Experiment("noc", 100).misfit(300) < LIMIT


def one_table_too_many(monkeypatch, draw=hyperparameters.draw_concentration):
    monkeypatch.setattr(
        hyperparameters, "draw_concentration", lambda now, tables, *rest: draw(now, tables + 1, *rest)
    )


def no_discount_factors(monkeypatch, gather=WordStatistics.of):
    def gather_none(seated, kind):
        return gather(replace(seated, discount_factors=0 * seated.discount_factors), kind)

    monkeypatch.setattr(WordStatistics, "of", gather_none)


def switches_ignored(monkeypatch, count=hyperparameters.switch_counts):
    monkeypatch.setattr(hyperparameters, "switch_counts", lambda *arguments: 0 * count(*arguments))


@pytest.mark.parametrize("plant", [one_table_too_many, no_discount_factors, switches_ignored])
def test_a_planted_bug_is_caught(monkeypatch, small_concentrations, plant):
    plant(monkeypatch)
    assert Experiment("noc-buddy", small_concentrations).misfit(200) > LIMIT
