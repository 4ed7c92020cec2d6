"""Opens zip archives."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from noc_core.errors import InputError
from noc_core.reading.compression import check_swelling, explained_damage
from noc_core.reading.input_file import InputFile, split_extensions

_ENCRYPTED = 0x41  # flag bits
_BAD_HEADER = (NotImplementedError, ValueError)  # as zipfile reports one


@contextmanager
def open_members(file: InputFile) -> Iterator[list[InputFile]]:
    """Gives the archive's files, sorted. Each is named as if the archive were its folder."""
    with file.open_seekable() as stream:
        with explained_damage(file.name, *_BAD_HEADER):
            archive = ZipFile(stream)
        check_archive(archive, stream, file.name)
        entries = {f"{file.name}/{entry.filename}": entry for entry in archive.infolist()}
        if len(entries) < len(archive.infolist()):
            raise InputError(f"{file.name}: two of its files have the same name. Pack it again.")
        yield [
            InputFile(name, *split_extensions(name), partial(_open_member, archive, entries[name], name))
            for name in sorted(entries)
            if not name.endswith("/")
        ]


def check_archive(archive: ZipFile, stream: IO[bytes], name: str) -> None:
    entries = archive.infolist()
    # Only with these two methods does zipfile stop at the declared size.
    methods = {entry.compress_type for entry in entries}
    if methods - {ZIP_STORED, ZIP_DEFLATED} or any(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise InputError(f"{name}: it has a password, or is not packed by deflate. Unpack it yourself.")
    check_swelling(stream.seek(0, os.SEEK_END), sum(entry.file_size for entry in entries), name)


@contextmanager
def _open_member(archive: ZipFile, entry: ZipInfo, name: str) -> Iterator[IO[bytes]]:
    with explained_damage(name, *_BAD_HEADER):
        stream = archive.open(entry)
    with explained_damage(name), stream:
        yield stream
