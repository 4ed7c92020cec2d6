"""Copies standard input to a temporary file, since tasks read files and some commands read twice."""

import atexit
import os
import re
import shutil
import sys
import tempfile
import zipfile
from contextlib import suppress
from functools import cache
from typing import IO

from noc_core.errors import InputError
from noc_core.filesystems import local
from noc_core.reading.documents import ReadOptions
from noc_core.reading.fields import plain_name
from noc_core.reading.input_file import InputFile
from noc_core.reading.lines import BYTE_ORDER_MARK, blocks_of

NAME = "stdin"
_FOLDER_PREFIX = "noc-stdin-"
_COMPRESSIONS = {rb"\x1f\x8b": ".gz", rb"BZh\d1AY": ".bz2", rb"\xfd7zXZ": ".xz", rb"\x28\xb5\x2f\xfd": ".zst"}
_JSON = re.compile(r'\{\s*["}]|\[\s*(\{|"|\]\s*$)')


def spool_standard_input(options: ReadOptions) -> str:
    """Returns a path to the copy, whose extension tells its format."""
    if sys.stdin is None:
        raise InputError("Standard input is closed. Pipe the documents in, or name a file.")
    path = _spool(sys.stdin.buffer)
    named = path + _extensions(path, options)
    with local.explained("write", named), suppress(FileExistsError):
        os.symlink(path, named)
    return named


def is_spool(path: str) -> bool:
    return os.path.basename(os.path.dirname(path)).startswith(_FOLDER_PREFIX)


@cache  # a stream can be read only once
def _spool(stream: IO[bytes]) -> str:
    with local.explained("write", tempfile.gettempdir()):
        folder = tempfile.mkdtemp(prefix=_FOLDER_PREFIX)
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        path = os.path.join(os.path.abspath(folder), NAME)
        with open(path, "wb") as copy:
            shutil.copyfileobj(stream, copy)
    return path


def _extensions(path: str, options: ReadOptions) -> str:
    with open(path, "rb") as stream:
        start = stream.read(8)
    if start.startswith(b"PAR1\x15"):
        return ".parquet"
    if start.startswith(b"PK\x03\x04"):
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(path) as archive:
            if "[Content_Types].xml" in archive.namelist():
                return ".xlsx"
        return ".zip"
    compression = next((name for magic, name in _COMPRESSIONS.items() if re.match(magic, start)), "")
    if options.format or options.file_per_document:
        return f".{options.format or 'txt'}{compression}"
    file = InputFile(NAME, "", compression, lambda: open(path, "rb"))  # noqa: SIM115
    opening = next(blocks_of(file, options.encoding), "").removeprefix(BYTE_ORDER_MARK).lstrip()
    if _JSON.match(opening):
        return f".json{compression}"
    own_fields = (options.text_fields, options.id_field) != (ReadOptions.text_fields, ReadOptions.id_field)
    one_column = plain_name(opening.partition("\n")[0]).strip('"') in ReadOptions.text_fields
    return (".csv" if own_fields or one_column else ".txt") + compression
