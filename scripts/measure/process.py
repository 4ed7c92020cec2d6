"""Times a command in a process of its own."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scripts.measure.suite import ROOT


def timed(scratch: Path, command: Sequence[Any], cores: int = 1, skipped_cores: int = 0) -> dict[str, Any]:
    """Wall and CPU seconds and peak memory, with the JSON object that the command may print."""
    chosen = sorted(os.sched_getaffinity(0), reverse=True)[skipped_cores:][:cores]
    if len(chosen) < cores:
        raise RuntimeError(f"This needs {cores + skipped_cores} cores.")
    # GNU time is small. A child of this process would inherit its peak memory.
    clock = ["time", "--format=%e %U %S %M", f"--output={scratch / 'time'}"]
    pinned = ["taskset", "--cpu-list", ",".join(map(str, chosen))]
    done = subprocess.run([*clock, *pinned, *map(str, command)], cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"Exit code {done.returncode}: {done.stderr[-2000:]}")
    wall, user, system, kibibytes = map(float, (scratch / "time").read_text().split())
    figures = {"wall": wall, "cpu": user + system, "peak_mb": kibibytes * 1024 / 1e6}
    return figures | json.loads(done.stdout or "{}")
