"""What noc says to Hadoop, and how it reads the answers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrjobs.routing import routed, unrouted
from mrjobs.runners.hadoop_failures import explain


@given(st.sampled_from(["seating", "shard", "été"]), st.integers(0, 10**6))
def test_a_routed_key_comes_back_whole(name, number):
    assert unrouted(routed(f"{name}-{number:06}")).decode() == f"{name}-{number:06}"
    assert unrouted(routed(name)).decode() == name


@pytest.mark.parametrize(
    ("cause", "hint"),
    [
        ("is running 52B beyond the 'PHYSICAL' memory limit. Exit code is 143", "outgrew its container"),
        ("is running beyond physical memory limits", "outgrew its container"),
        ("is running 52B beyond the 'VIRTUAL' memory limit", "vmem-pmem-ratio"),
        ("Container killed on request. Exit code is 137", "probably for lack of memory"),
        ("Something new\n\tat org.apache.hadoop", "Something new"),
    ],
)
def test_the_cause_of_a_failed_attempt(cause, hint):
    assert hint in explain(cause, "python3")
