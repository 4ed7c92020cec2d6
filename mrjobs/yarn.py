"""Killing YARN applications. The `yarn` command costs a JVM, but knows the site's HA and security set-up."""

import os
import re
import shutil
import subprocess

from noc_core.errors import NocError

UNFINISHED = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"
TIMEOUT_SECONDS = 60  # the command itself would wait a quarter of an hour for a ResourceManager


def kill_tagged(tag: str) -> None:
    listing = _application("-list", "-appStates", UNFINISHED, "-appTags", tag)
    for application in re.findall(r"^\s*(application_\d+_\d+)\s", listing, re.MULTILINE):
        kill(application)


def kill(application: str) -> None:
    _application("-kill", application)


def _application(*arguments: str) -> str:
    beside_hadoop = shutil.which("yarn", path=os.path.join(os.environ.get("HADOOP_HOME", "/"), "bin"))
    command = [beside_hadoop or "yarn", "application", *arguments]
    try:
        # In its own session, so that a second Ctrl-C does not stop it.
        return subprocess.run(
            command,
            capture_output=True,
            text=True,
            check=True,
            timeout=TIMEOUT_SECONDS,
            start_new_session=True,
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise NocError(
            f"A job of this run may still be on YARN, and cannot be stopped: {error}\n"
            "Check that `yarn application -list` works here, then run the same command again."
        ) from error
