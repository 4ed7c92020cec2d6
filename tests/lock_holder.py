"""Another process that holds a run's lock."""

import subprocess
import sys
from contextlib import contextmanager

CODE = """
import sys
from noc_core.filesystems import files, lock
with lock.hold(sys.argv[1]):
    print("held", flush=True)
    input()
    files.publish(sys.argv[1] + "/late", b"")
"""


@contextmanager
def other_driver(run):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", CODE, run], text=True, **pipes) as driver:
        try:
            assert driver.stdout.readline() == "held\n"
            yield driver
        finally:
            driver.kill()
