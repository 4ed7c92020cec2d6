from collections import Counter
from itertools import product

import numpy as np
import pytest
from bugs import figure_with_bug
from fits import ROUNDING, fitter_of, misfit, small_model
from reference import fitting
from reference.joint import run_states, topic_probability
from reference.predictive import run_probabilities, word_probability

from noc_core.model.kinds import MODEL_KINDS

WITH_PHRASES = [
    *product(["noc", "noc-buddy", "crf-bc", "pdlda"], [2, 3]),
    ("ldacol", 3),
    ("btm", 2),
    ("tng", 2),
]


@pytest.fixture(params=WITH_PHRASES, ids=str)
def fitted(request):
    return small_model(*request.param)


@pytest.mark.thorough
def test_runs_get_the_reference_probabilities_and_they_sum_to_one(fitted):
    story, predictor, dishes, switches, buddies = fitted
    mix = [0.3, 0.2, 0.05, 0.2, 0.1, 0.1, 0.05] if story.stop_priors[0][0] else [0, 0.3, 0.1, 0.4, 0.2]
    runs = list(product(range(3), repeat=4))
    fitter = fitter_of(predictor, [[run] for run in runs])
    given = fitter.probabilities(np.tile(mix, (len(runs), 1))).reshape(3, 3, 3, 3, 4)
    for place in range(4):
        np.testing.assert_allclose(given[..., place].sum(axis=place), 1, rtol=1e-5)
    for run in runs[::17]:
        states = run_probabilities(story, dishes, [mix] * 4, switches, buddies, run)
        assert given[run].prod() == pytest.approx(sum(states.values()), rel=1e-5)


@pytest.mark.parametrize(("name", "order"), WITH_PHRASES)
def test_a_pruned_model_is_smaller_and_still_sums_to_one(name, order):
    (story, whole, *_), (_, pruned, *_) = (small_model(name, order, least) for least in (1, 6))
    runs, mix = list(product(range(3), repeat=3)), np.arange(len(story.parents), dtype=float)
    given = fitter_of(pruned, [[run] for run in runs]).probabilities(np.tile(mix / mix.sum(), (len(runs), 1)))
    assert given.reshape(-1, 3).prod(axis=1).sum() == pytest.approx(1, rel=1e-5)
    assert 0 < len(pruned.weights) < 0.8 * len(whole.weights)
    if MODEL_KINDS[name].shared_bigrams:  # what was dropped still counts against what is left
        assert pruned.buddies[:3] + pruned.buddy_priors == pytest.approx(
            whole.buddies[:3] + whole.buddy_priors
        )


@pytest.mark.parametrize(("name", "order"), sorted({*WITH_PHRASES, ("noc", 1), *product(MODEL_KINDS, [3])}))
def test_a_fit_is_that_of_the_reference(name, order):
    assert misfit(name, order) < ROUNDING


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("fitting.pyx", "- earlier[lane] * word[lane] * scale", ""),
        ("runs.pxd", "fresh * own[trellis.order * width + lane]", "fresh"),
    ],
    ids=["a word votes for its own topic", "a phrase ends for free"],
)
@pytest.mark.thorough
def test_a_planted_bug_is_caught(tmp_path, file, right, wrong):
    check = "import fits; print(fits.misfit('noc-buddy', 3))"
    assert figure_with_bug(tmp_path, "fitting", file, right, wrong, check) > 100 * ROUNDING


@pytest.mark.thorough
@pytest.mark.parametrize("budget", [(2, 9), (4, 9), (9, 1), (9, 2)], ids=str)
@pytest.mark.parametrize(("name", "order"), [("noc-buddy", 3), ("noc", 1), ("lda", 1), ("tng", 2)])
def test_a_descent_is_that_of_the_reference(name, order, budget):
    assert misfit(name, order, budget) < ROUNDING


@pytest.mark.parametrize("budget", [None, (2, 9)], ids=str)
def test_a_vectors_draws_come_first_as_in_the_reference(budget):
    assert misfit("noc-buddy", 3, budget, given={4: 3.0, 6: 1.0}) < ROUNDING


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("+= children[child].gain", "-= children[child].gain"), ("else descent.log_priors[child]", "else 0")],
    ids=["words count against a subtree", "a subtree has no prior"],
)
@pytest.mark.thorough
def test_a_planted_bug_in_the_descent_is_caught(tmp_path, right, wrong):
    check = "import fits; print(fits.misfit('noc-buddy', 3, (2, 9)))"
    assert figure_with_bug(tmp_path, "fitting", "descent.pxd", right, wrong, check) > 100 * ROUNDING


def test_a_fitted_mix_is_near_the_posterior_mean(fitted):
    story, predictor, dishes, *_ = fitted
    words, topics = [2, 1, 2], range(len(story.parents))
    mean = np.zeros(len(topics))
    for states in product(run_states(story, 1), repeat=len(words)):
        drawn, weight = [state[0][0] for state in states], 1.0
        for place, (topic, word) in enumerate(zip(drawn, words, strict=True)):
            weight *= topic_probability(story, drawn[:place], topic)
            weight *= word_probability(story, dishes, topic, (), word)
        mean += [weight * topic_probability(story, drawn, topic) for topic in topics]
    mean /= mean.sum()
    mix, prior = fitter_of(predictor, [[[word] for word in words], []]).mixes()
    # A lone word tells little in btm, so its prior is near the mean already.
    assert np.abs(mix - mean).sum() < np.abs(prior - mean).sum() / (1 if story.model == "btm" else 2)


@pytest.mark.thorough
def test_draws_of_a_run_have_the_reference_frequencies(fitted):
    story, predictor, *counts = fitted
    run, copies = [0, 0, 1, 0], 40_000
    drawn = fitter_of(predictor, [[run]] * copies).fit(seed=1)
    states = np.stack([drawn.topics, drawn.links], axis=1).reshape(copies, 4, 2).tolist()
    seen = Counter(tuple(map(tuple, state)) for state in states)
    (chances,) = fitting.fit(story, *counts, [run])[1]
    assert all(chances[state] > 0 for state in seen)
    common = {state: chance * copies for state, chance in chances.items() if chance * copies > 10}
    chi_square = sum((seen[state] - due) ** 2 / due for state, due in common.items())
    assert chi_square < len(common) + 4 * (2 * len(common)) ** 0.5


def test_a_mix_depends_only_on_the_words_fitted(fitted):
    (alone,) = fitter_of(fitted[1], [[[0, 1], [2]]]).mixes()
    fitter = fitter_of(fitted[1], [[[1, 1, 1]], [[0, 1], [2], [0, 0]]])
    assert np.array_equal(list(fitter.mixes(np.array([3, 6])))[1], alone)


def test_long_runs_and_empty_batches_stay_finite(fitted):
    (mix,) = fitter_of(fitted[1], [[[2] * 16] * 100]).mixes()
    assert mix.sum() == pytest.approx(1, abs=1e-5)
    assert sum(fitter_of(fitted[1], [[], []]).mixes()).sum() == pytest.approx(2, abs=1e-5)
