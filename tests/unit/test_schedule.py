import pytest

from noc_core.model.settings import Settings
from noc_core.training.schedule import actions_at, job_sweeps, last_sweep


def job_ends(settings):
    ends = [0]
    while ends[-1] < settings.sweeps:
        ends.append(ends[-1] + job_sweeps(ends[-1], settings))
    return ends


@pytest.mark.parametrize(("per_job", "ends"), [(10, [0, 5, 10, 20]), (7, [0, 4, 7, 14, 21]), (1, range(21))])
def test_the_first_job_is_halved(per_job, ends):
    assert job_ends(Settings(sweeps=20, sweeps_per_job=per_job)) == list(ends)


def actions(settings, merged_at=0):
    """The sweeps after which a chain searches, and those after which it follows what was found."""
    searches, follows, waiting = [], [], False
    for sweeps in job_ends(settings):
        while any(due := actions_at(sweeps, merged_at, waiting, settings, settings.sweeps)):
            follows += [sweeps] * due.follows
            searches += [sweeps] * due.searches
            merged_at, waiting = sweeps if due.follows else merged_at, due.searches
    return searches, follows


@pytest.mark.parametrize(
    ("settings", "searches", "follows"),
    [
        (Settings(sweeps=100), [5, 10, 30, 70], [10, 20, 40, 80]),
        (Settings(sweeps=60, merge_every=25), [20, 50], [30]),
        (Settings(sweeps=100, model="lda"), [], []),
    ],
)
def test_a_search_runs_one_job_before_its_phase_is_due(settings, searches, follows):
    assert actions(settings) == (searches, follows)


@pytest.mark.parametrize(
    ("options", "phases", "end"),
    [
        ({}, [10], 15),
        ({"merge_every": 20}, [20], 30),
        ({"merge_every": 45}, [50], 60),
        ({"sweeps_per_job": 20}, [10], 20),
        ({"sweeps_per_job": 50}, [25], 35),
        ({"sweeps_per_job": 2, "merge_every": 4}, [4], 16),
        ({"merge_every": 1000}, [], 15),
        ({"merge_every": 20, "model": "lda"}, [], 15),
    ],
)
def test_a_chain_that_settles_at_once_still_has_its_phase(options, phases, end):
    settings, metrics = Settings(**options), []
    sweeps, merged_at, waiting, followed = 0, 0, False, []
    while True:
        # A job's actions are planned before its likelihood is known.
        due = actions_at(sweeps, merged_at, waiting, settings, last_sweep(settings, metrics))
        followed += [sweeps] * due.follows
        merged_at = sweeps if due.follows else merged_at
        waiting = due.searches or (waiting and not due.follows)
        metrics.append({"sweeps": sweeps, "log_likelihood": -7.0})
        if (remaining := last_sweep(settings, metrics) - sweeps) <= 0:
            break
        sweeps += min(remaining, job_sweeps(sweeps, settings))
    assert (followed, sweeps) == (phases, end)


def test_a_warm_tree_meets_its_corpus_before_any_sweep():
    assert actions(Settings(sweeps=20), None)[1] == [0, 10]
    assert actions(Settings(sweeps=20, model="lda"), None) == ([0], [0])
    assert actions(Settings(sweeps=20, model="lda", topics=5), None) == ([], [])


@pytest.mark.parametrize(
    ("likelihoods", "end"),
    [
        ({0: -7.0}, 100),
        ({0: -7.0, 5: -6.8, 10: -6.65}, 100),
        ({0: -7.0, 5: -6.8, 10: -6.75}, 20),
        ({0: -7.0, 5: -6.8, 10: -6.75, 20: -6.0}, 20),
        ({0: -7.0, 5: -7.1}, 15),
        ({0: -7.0, 4: -6.85, 8: -6.84, 12: -6.83, 16: -6.82}, 22),
        ({sweeps: sweeps / 20 for sweeps in range(0, 101, 10)}, 100),
    ],
)
def test_a_chain_ends_ten_sweeps_after_it_has_settled(likelihoods, end):
    metrics = [
        {"job": "outline"},
        *({"sweeps": n, "log_likelihood": value} for n, value in likelihoods.items()),
    ]
    assert last_sweep(Settings(), metrics) == end
    assert last_sweep(Settings(sweeps=7), metrics) == 7
