"""Chooses the settings of each job. Training is a chain of short jobs, so waits and starts count."""

import re
from collections.abc import Mapping, Sequence

# These yield to a value in the site's XML.
SHORT_WAITS = {
    # Every container waits for a heartbeat of the application master, by default once a second.
    "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": "100",
    "mapreduce.client.progressmonitor.pollinterval": "200",
    # Closing a file waits for its last block to be reported, by default for 400 ms at first.
    "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": "20",
    "dfs.client.block.write.locateFollowingBlock.retries": "12",
}
# These JVMs live for seconds and only move records, so starting fast matters more than running fast.
QUICK_COMPILER = "-XX:TieredStopAtLevel=1"
QUICK_COLLECTOR = "-XX:+UseSerialGC"
# By default a JVM reserves 1.2 GB of addresses for these, which YARN counts as virtual memory.
SMALL_RESERVES = "-XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m"
MASTER_FLAGS = "yarn.app.mapreduce.am.command-opts"

_COLLECTOR = re.compile(r"-XX:\+Use\w+GC\b")
_HEAP_SIZE = re.compile(r"-Xm[xsn]\S+|-XX:(Initial|Max|Min)?(Heap|New)Size=\S+")


def job_settings(site: Mapping[str, str], container_memory: int) -> dict[str, object]:
    """The site's JVM flags follow ours, so that they win. Only a task's heap is ours, as its container is."""
    heap = max(container_memory // 4, 200)  # the rest is for Python
    # A JVM that is given two collectors does not start.
    has_collector = any(_COLLECTOR.search(value) for value in site.values())
    quick = QUICK_COMPILER if has_collector else f"{QUICK_COMPILER} {QUICK_COLLECTOR}"
    settings: dict[str, object] = {
        **{name: value for name, value in SHORT_WAITS.items() if name not in site},
        "stream.map.input.ignoreKey": "true",
        "mapreduce.task.io.sort.mb": min(heap // 16, 100),
        # Map tasks end together, so an early reducer would only keep a container from them.
        "mapreduce.job.reduce.slowstart.completedmaps": 1,
        # The client would otherwise wait a quarter of an hour for a ResourceManager that is down.
        "yarn.resourcemanager.connect.max-wait.ms": 60_000,
    }
    if "mapreduce.framework.name" in site:
        settings[MASTER_FLAGS] = _joined(quick, site.get(MASTER_FLAGS, "-Xmx1024m"))  # Hadoop's default
    else:  # The `hadoop` command has XML that we did not find, and that may name flags of its own.
        quick = QUICK_COMPILER
    for kind in ("map", "reduce"):
        flags = site.get(f"mapreduce.{kind}.java.opts") or site.get("mapred.child.java.opts", "")
        settings[f"mapreduce.{kind}.memory.mb"] = container_memory
        settings[f"mapreduce.{kind}.java.opts"] = _joined(
            quick, SMALL_RESERVES, _HEAP_SIZE.sub("", flags), f"-Xmx{heap}m"
        )
    return settings


def job_tags(site: Mapping[str, str], own: Sequence[str]) -> str:
    """Keeps the site's tags beside ours, since it may bill or route jobs by them."""
    return ",".join([*own, *re.findall(r"[^,\s]+", site.get("mapreduce.job.tags", ""))])


def client_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """Makes the `hadoop` and `yarn` commands start fast too. Their scripts may choose a collector."""
    flags = _joined(QUICK_COMPILER, environment.get("HADOOP_CLIENT_OPTS", ""))
    return {**environment, "HADOOP_CLIENT_OPTS": flags}


def _joined(*flags: str) -> str:
    return " ".join(
        " ".join(flags).split()
    )  # XML may break the lines, and a shell would end the command there
