"""Files that a user names with -o."""

import os
import tempfile
from collections.abc import Iterable

from noc_core.errors import InputError
from noc_core.storage import files, local


def check_output(path: str, sources: Iterable[str]) -> None:
    """Refuses, before any work is done, a path whose replacement would lose something."""
    if files.is_folder(path) or path.endswith("/"):
        raise InputError(f"{path} is a folder. Give -o the name of a file.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path} is not an ordinary file. Give -o the name of one.")
    if identity(path) in map(identity, sources):
        raise InputError(f"{path} is also an input, and would be overwritten. Choose another -o.")


def identity(path: str) -> str:
    """The same for every name of one file."""
    return files.absolute(path) if files.is_hdfs(path) else os.path.realpath(path)


def publish_stream(path: str, chunks: Iterable[bytes]) -> None:
    """All or nothing, without holding the content in memory."""
    with local.explained("write", tempfile.gettempdir()), tempfile.TemporaryFile() as spool:
        spool.writelines(chunks)
        spool.seek(0)
        files.publish(path, spool)
