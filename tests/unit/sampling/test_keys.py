import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cython_ext.keys import find_keys, group_keys

halves = st.integers(0, 5) | st.integers(0, 2**20)
keys = st.lists(st.builds(lambda first, second: first << 32 | second, halves, halves | st.just(2**32 - 1)))


@given(keys)
def test_grouping_agrees_with_a_sort(drawn):
    distinct, groups = group_keys(np.array(drawn, np.int64))
    assert distinct.tolist() == sorted(set(drawn))
    assert distinct[groups].tolist() == drawn


@given(keys, keys)
def test_finding_agrees_with_a_search(held, others):
    held = sorted(set(held))
    wanted = [*others, *held, -1 << 32]
    places = find_keys(np.array(held, np.int64), np.array(wanted, np.int64))
    assert places.tolist() == [held.index(key) if key in held else -1 for key in wanted]
