"""Wraps every task on Hadoop: ``python hadoop_task.py JOB_SCRIPT ARGUMENTS...``.

Hadoop tells the driver only a task's exit code, so a failing task leaves its reason on HDFS. This file is
shipped with each job, and must start on a node that lacks the package.
"""

import os
import runpy
import sys
import traceback

PACKAGE_MISSING = 86
REASON_NOT_SAVED = 87


def main() -> None:
    try:
        import hdfs  # noqa: F401
        import mrjob.job  # noqa: F401

        from noc_core.errors import NocError
        from noc_core.storage import files
    except ImportError:
        traceback.print_exc()
        sys.exit(PACKAGE_MISSING)
    del sys.argv[0]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except Exception as error:
        traceback.print_exc()
        expected = isinstance(error, NocError)
        reason = str(error) if expected else f"under {sys.executable}:\n{traceback.format_exc()}"
        attempt = os.environ["mapreduce_task_attempt_id"]  # noqa: SIM112
        try:
            files.publish(files.join(os.environ["NOC_FAILURES"], attempt), reason.encode(errors="replace"))
        except NocError:
            sys.exit(REASON_NOT_SAVED)
        sys.exit(1)


if __name__ == "__main__":
    main()
