from collections import Counter

import numpy as np
import pytest
from kernels import MISFIT_LIMIT, THREE, make_story, misfit, parameters_of
from reference.joint import seatings

from cython_ext.restaurant import Processes
from noc_core.model.counts import Counts
from noc_core.sampling.restaurants import Restaurants


def log_stirling_rows(discount, customers):
    """log S(c - 1, t) and log S(c, t), over t."""
    row = np.array([0.0])
    for size in range(customers):
        before = row
        with np.errstate(divide="ignore"):
            joining = before + np.log((size - discount * np.arange(size + 1)).clip(0))
        row = np.logaddexp(np.append(-np.inf, before), np.append(joining, -np.inf))
    return before, row


@pytest.mark.parametrize("discount", [0.0, 0.1, 0.5, 0.9])
@pytest.mark.parametrize("customers", [1, 2, 7, 300, 1023, 1024, 5000])
def test_the_chance_of_sitting_alone(discount, customers):
    before, row = log_stirling_rows(discount, customers)
    exact = np.exp(before - row[1:])
    processes = Processes(np.array([discount]), np.array([1.0]))
    given = np.array([processes.chance_alone(0, customers, tables + 1) for tables in range(customers)])
    if customers < 1024:
        np.testing.assert_allclose(given, exact, rtol=1e-5)
    else:
        # The bounds that docs/models.md gives for the saddle-point approximation.
        np.testing.assert_allclose(given, exact, atol=1.1e-3)
        np.testing.assert_allclose(given[20:], exact[20:], rtol=0.025)


def test_reducers_seat_counts_as_the_posterior_would():
    story, copies = make_story(*THREE), 4000
    run = [0, 1, 0, 1, 0, 0, 0]
    arrivals = [(tuple(run[max(0, place - 2) : place]), word) for place, word in enumerate(run)]
    weights = Counter()
    for tables, weight in seatings(story, arrivals).items():
        weights[tuple(sum(len(table[0]) == length for table in tables) for length in range(3))] += weight

    links = np.tile(np.arange(len(run)) > 0, copies)
    counts = Counts.of(np.repeat(np.arange(copies), len(run)), np.tile(run, copies), links, 3)
    seeds = np.random.default_rng(0).integers(2**63, size=copies, dtype=np.uint64)
    parameters = parameters_of(story)
    seating = Restaurants.draw(counts, parameters, seeds).seating()
    tables = np.zeros((copies, 3), int)
    np.add.at(tables, (counts.ngrams.topics(), counts.ngrams.lengths()), seating.tables)

    expected = {shape: weight / weights.total() for shape, weight in weights.items()}
    assert misfit(Counter(map(tuple, tables.tolist())), expected) < MISFIT_LIMIT
