"""Divides a test's cases between `make test` and `make test-thorough`."""

import pytest


def mostly_thorough(cases, quick):
    assert set(quick) <= set(cases)
    return [pytest.param(case, marks=[] if case in quick else pytest.mark.thorough) for case in cases]


SEEDS = mostly_thorough(range(3), quick=[0])
