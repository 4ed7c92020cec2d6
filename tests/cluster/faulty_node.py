"""Stands in for the nodes' interpreter, and makes chosen task attempts misbehave.

Usage: python faulty_node.py EVENTS_FOLDER MEMCACHED_PID hadoop_task.py JOB_SCRIPT ARGUMENTS...
"""

import os
import runpy
import signal
import sys
import time
from pathlib import Path

TASK_TIMEOUT_SECONDS = 15


def main():
    """It imports nothing slow, since a task is silent until hadoop_task.py runs."""
    _, events, memcached_pid, wrapper, script, *arguments = sys.argv
    kind, task, attempt = os.environ["mapreduce_task_attempt_id"].split("_")[-3:]  # noqa: SIM112
    me = os.environ["ATTEMPT"] = f"{script.removesuffix('.py')} {kind}{int(task)} attempt {attempt}"
    if me == "sweep r1 attempt 1":
        os.kill(int(memcached_pid), signal.SIGKILL)
    elif me == "sweep r1 attempt 0":
        time.sleep(300)  # in silence, which shows that the time-out is in force
    sys.argv[:] = [wrapper, str(Path(__file__).with_name("faulty_job.py")), events, script, *arguments]
    runpy.run_path(wrapper, run_name="__main__")


if __name__ == "__main__":
    main()
