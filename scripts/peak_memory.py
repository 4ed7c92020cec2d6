"""Runs a Python script and notes its peak resident memory: ``python peak_memory.py FOLDER SCRIPT ...``."""

import os
import re
import runpy
import sys
from pathlib import Path


def main() -> None:
    folder = sys.argv[1]
    del sys.argv[:2]
    role = {"true": "map", "false": "reduce"}.get(os.environ.get("mapreduce_task_ismap", ""), "driver")  # noqa: SIM112
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        # Not getrusage, which would count the memory of the JVM that started this process.
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        with open(Path(folder, role), "a") as notes:
            print(kilobytes, file=notes)


if __name__ == "__main__":
    main()
