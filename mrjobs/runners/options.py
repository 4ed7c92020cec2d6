"""Says where and how the jobs run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from noc_core.errors import InputError

RUNNERS = ("inline", "local", "hadoop")
HADOOP_OPTIONS = ("queue", "container_memory", "python_bin", "archive", "jobconf")


@dataclass(frozen=True)
class RunnerOptions:
    """None of these choices changes the model. Those from `queue` on matter only on Hadoop."""

    runner: str = "inline"
    workers: int | None = None  # threads in a task; all cores inline, else one
    reducers: int = 1
    memcached: Sequence[str] = ()  # HOST:PORT
    queue: str | None = None
    container_memory: int = 2048  # MB, for each task
    python_bin: str | None = None  # on the nodes; by default the archive's, else python3
    archive: str | None = None  # from scripts/pack_environment.py, local or on HDFS
    jobconf: Sequence[str] = ()  # NAME=VALUE

    def __post_init__(self) -> None:
        if self.runner not in RUNNERS:
            raise InputError(f"There is no runner {self.runner!r}. Choose one of {', '.join(RUNNERS)}.")
        for setting in self.jobconf:
            if "=" not in setting[1:]:
                raise InputError(f"Cannot use --jobconf {setting}. Write it as NAME=VALUE.")

    def unheeded(self, given: Collection[str]) -> list[str]:
        """Gives a message for each of the options that the user gave, and that this runner has no use for."""
        return [
            f"--{name.replace('_', '-')} has no effect without --runner hadoop."
            for name in HADOOP_OPTIONS
            if name in given and self.runner != "hadoop"
        ]
