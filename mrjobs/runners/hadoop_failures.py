"""Explains Hadoop's words for a failed attempt, when the task could leave no reason of its own."""

import re

from mrjobs.runners.hadoop_task import REASON_NOT_SAVED

# The first that matches counts. Hadoop 2 says "beyond virtual memory", and 3 "beyond the 'VIRTUAL' memory".
HINTS = {
    r"beyond (the ')?virtual": (
        "a task passed YARN's limit on virtual memory. Raise --container-memory, or have the site raise "
        "yarn.nodemanager.vmem-pmem-ratio."
    ),
    r"beyond (the ')?physical": "a task outgrew its container. Raise --container-memory or --shards.",
    rf"failed with code {REASON_NOT_SAVED}\b": (
        "a task could not write to HDFS. Check that it has room, and that the nodes can reach WebHDFS."
    ),
    r"code (is )?137": "a task was killed, probably for lack of memory. Raise --container-memory.",
    r"Java heap space": "a task's JVM ran out of memory. Raise --container-memory.",
    r"failed with code 127": "the nodes lack the Python that {python} starts. Install it there.",
    r"Cannot run program": "the nodes could not start {python}. Name their interpreter with --python-bin.",
    r"cannot authenticate via|No valid credentials": (
        "the hadoop command has no Kerberos ticket. Run kinit, with KRB5CCNAME naming a FILE: cache."
    ),
}


def explain(cause: str, python: str) -> str:
    hints = (hint for sign, hint in HINTS.items() if re.search(sign, cause, re.IGNORECASE))
    return next(hints, "").format(python=python) or cause.partition("\n\tat ")[0].strip()
