"""Adapts mrjob's runner for one process. It stands apart because the others import pyspark."""

import glob
from collections.abc import Iterator

from mrjob.fs.local import LocalFilesystem
from mrjob.inline import InlineMRJobRunner


class LiteralFiles(LocalFilesystem):
    """mrjob takes every path for a glob, and TMPDIR may have brackets in its name."""

    def exists(self, path_glob: str) -> bool:
        return super().exists(glob.escape(path_glob))

    def ls(self, path_glob: str) -> Iterator[str]:
        return super().ls(glob.escape(path_glob))


class Runner(InlineMRJobRunner):
    fs = LiteralFiles()
