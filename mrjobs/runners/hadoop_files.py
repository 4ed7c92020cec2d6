"""Serves HDFS to mrjob over WebHDFS, since mrjob's own client starts a JVM for every call."""

import gzip
import posixpath
from collections.abc import Iterator

from mrjob.fs.hadoop import HadoopFilesystem

from noc_core.errors import NocError
from noc_core.filesystems import files


class WebFilesystem(HadoopFilesystem):
    """Paths are taken literally, not as globs."""

    def get_hadoop_version(self) -> str:
        # mrjob asks only to choose between the setting names of Hadoop 1 and those of YARN.
        return "3"

    def exists(self, path_glob: str) -> bool:
        return files.exists(path_glob)

    def ls(self, path_glob: str) -> Iterator[str]:
        if files.is_folder(path_glob):
            for name in files.list_folder(path_glob):
                yield from self.ls(files.join(path_glob, name))
        elif files.exists(path_glob):
            yield path_glob

    def _cat_file(self, path: str) -> Iterator[bytes]:
        suffix = posixpath.splitext(path)[1]
        if suffix not in ("", ".gz"):
            raise NocError(
                f"The site forces job output into {suffix} files, which noc cannot read. Have the site take "
                "<final> off mapreduce.output.fileoutputformat.compress or off its codec."
            )
        with files.open_binary(path) as stored:
            stream = gzip.GzipFile(fileobj=stored) if suffix else stored
            while chunk := stream.read(1 << 20):
                yield chunk

    def mkdir(self, path: str) -> None:
        """Does nothing, since `put` makes the parents."""

    def put(self, src: str, path: str) -> None:
        files.publish(path, files.read(src))

    def rm(self, path_glob: str) -> None:
        files.remove(path_glob)
