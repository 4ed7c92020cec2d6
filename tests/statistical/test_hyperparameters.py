"""Data drawn with known hyperparameters must lead the updates back to them, from far off."""

from dataclasses import replace

import numpy as np
import pytest
from kernels import make_story, parameters_of

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.model.counts import Counts
from noc_core.sampling.hyperparameters import draw_hyperparameters
from noc_core.sampling.restaurants import Restaurants
from noc_core.sampling.sampler import Assignments
from noc_core.sampling.slice_sampling import slice_sample
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics
from noc_core.sampling.updates import next_parameters

TOPICS, WORDS = 20, 400
DISCOUNT, CONCENTRATION, CHOICE_CONCENTRATION = 0.6, 12.0, 4.0


def pitman_yor_words(customers, random):
    sizes, dishes = [], []
    for seated in range(customers):
        shares = np.append(np.array(sizes) - DISCOUNT, CONCENTRATION + DISCOUNT * len(sizes))
        table = np.searchsorted(np.cumsum(shares), random.random() * (seated + CONCENTRATION))
        if table == len(sizes):
            sizes.append(0)
            dishes.append(random.integers(WORDS))
        sizes[table] += 1
        yield dishes[table]


@pytest.fixture(scope="module")
def chain():
    random = np.random.default_rng(0)
    weights = random.dirichlet(np.full(TOPICS, 10.0))
    mixes = random.dirichlet(CHOICE_CONCENTRATION * weights, 600)
    topics = np.concatenate([1 + random.choice(TOPICS, 30, p=mix) for mix in mixes]).astype(np.int32)
    words = np.zeros(len(topics), np.int32)
    for topic in range(1, TOPICS + 1):
        words[topics == topic] = list(pitman_yor_words((topics == topic).sum(), random))
    documents = EncodedDocuments.of(words.reshape(600, 30, 1).tolist(), int)
    assignments = Assignments(topics, np.zeros(len(topics), np.uint8))
    counts = Counts.of(topics, words, assignments.links, 1)

    uniform = np.full(WORDS, 1 / WORDS)
    parameters = parameters_of(
        make_story([-1] + [0] * TOPICS, [1] + [1 / TOPICS] * TOPICS, order=1, base=uniform)
    )
    states = []
    for _ in range(120):
        seeds = random.integers(2**63, size=TOPICS + 1, dtype=np.uint64)
        seated = WordStatistics.of(Restaurants.draw(counts, parameters, seeds), parameters.kind)
        drawn = DocumentStatistics.of(documents, assignments, parameters, random)
        parameters = replace(parameters, hyper=draw_hyperparameters(parameters, drawn, seated, random))
        parameters = next_parameters(parameters, drawn, seated, random)
        parameters = replace(parameters, base=uniform)
        states.append(parameters)
    return weights, states[60:]


def test_the_discount_and_concentration_are_found(chain):
    _, states = chain
    assert np.mean([state.hyper.discounts[0] for state in states]) == pytest.approx(DISCOUNT, abs=0.04)
    assert np.mean([state.hyper.concentrations[0] for state in states]) == pytest.approx(
        CONCENTRATION, rel=0.3
    )


def test_the_topic_weights_and_their_concentration_are_found(chain):
    weights, states = chain
    concentrations = [state.hyper.choice_concentrations[0] for state in states]
    assert np.mean(concentrations) == pytest.approx(CHOICE_CONCENTRATION, rel=0.1)
    assert np.mean([state.weights[1:] for state in states], axis=0) == pytest.approx(weights, abs=0.012)


def test_the_slice_sampler_keeps_a_normal_distribution():
    random, draws = np.random.default_rng(0), [0.0]
    for _ in range(4000):
        draws.append(slice_sample(draws[-1], lambda value: -(value**2) / 2, -20, 20, random))
    assert np.mean(draws) == pytest.approx(0, abs=0.06)
    assert np.var(draws) == pytest.approx(1, abs=0.08)
