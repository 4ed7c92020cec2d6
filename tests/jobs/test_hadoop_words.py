"""What noc says to Hadoop, and how it reads the answers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrjobs.routing import routed, unrouted
from mrjobs.runners.hadoop_failures import explain
from mrjobs.runners.hadoop_settings import MASTER_FLAGS, client_environment, job_settings, job_tags

HEARTBEAT = "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms"
OPENS = "--add-opens=java.base/java.lang=ALL-UNNAMED"
BARE_SITE = {"mapreduce.framework.name": "yarn"}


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


def test_a_site_with_hadoops_defaults_gets_the_quick_settings():
    settings = job_settings(BARE_SITE, 2048)
    assert settings[HEARTBEAT] == "100"
    assert settings[MASTER_FLAGS] == "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1024m"
    assert {"-XX:+UseSerialGC", "-Xmx512m"} < set(settings["mapreduce.reduce.java.opts"].split())


def test_a_sites_own_settings_stay_but_for_the_heap_of_a_task():
    site = {
        **BARE_SITE,
        HEARTBEAT: "500",
        MASTER_FLAGS: f"-Xmx6g\n    {OPENS}",
        "mapreduce.map.java.opts": f"-Xms3g -Xmx3g -XX:MaxNewSize=1g {OPENS}",
        "mapred.child.java.opts": "-Xmx2g -Dzone=b",
        "mapreduce.admin.reduce.child.java.opts": "-XX:+UseG1GC",
    }
    settings = job_settings(site, 2048)
    assert HEARTBEAT not in settings and "SerialGC" not in str(settings)
    assert settings[MASTER_FLAGS] == f"-XX:TieredStopAtLevel=1 -Xmx6g {OPENS}"
    assert settings["mapreduce.map.java.opts"].endswith(f"CodeCacheSize=64m {OPENS} -Xmx512m")
    assert settings["mapreduce.reduce.java.opts"].endswith("CodeCacheSize=64m -Dzone=b -Xmx512m")
    assert client_environment({"HADOOP_CLIENT_OPTS": "-Xmx4g"})["HADOOP_CLIENT_OPTS"].endswith("=1 -Xmx4g")


def test_flags_that_cannot_be_seen_are_not_contradicted():
    settings = job_settings({}, 2048)
    assert MASTER_FLAGS not in settings and "SerialGC" not in str(settings)


def test_a_sites_tags_stay_beside_ours():
    assert job_tags({}, ["run", "job"]) == "run,job"
    assert job_tags({"mapreduce.job.tags": "team-a,\n  nightly"}, ["run"]) == "run,team-a,nightly"
