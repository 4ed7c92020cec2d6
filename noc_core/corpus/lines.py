"""A file, gzipped or not, as lines of text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import IO, cast

from noc_core.corpus.documents import MAX_DOCUMENT_CHARACTERS, too_large
from noc_core.errors import InputError
from noc_core.storage import files

BYTE_ORDER_MARK = "\ufeff"


def read_lines(path: str, encoding: str) -> Iterator[str]:
    """Yield each line, with any kind of line end as a newline. A fault in the file is an InputError."""
    number = 1
    try:
        with files.open_binary(path) as stream, _open_text(stream, path, encoding) as text:
            # The bound keeps a file with no line ends out of memory.
            while line := text.readline(MAX_DOCUMENT_CHARACTERS + 1):
                if len(line) > MAX_DOCUMENT_CHARACTERS and not line.endswith("\n"):
                    raise too_large(f"{path}:{number}")
                if "\0" in line:
                    raise _wrong_encoding(f"{path}:{number}", encoding, "it holds a NUL character")
                # On any line, since files get concatenated.
                yield line.removeprefix(BYTE_ORDER_MARK)
                number += 1
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            # Text is decoded a block ahead of the line being read.
            number += error.object.count(b"\n", 0, error.start)
        raise _wrong_encoding(f"{path}:{number}", encoding, "it cannot be decoded") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(
            f"{path}:{number}: the gzip data is cut short or damaged ({error}). "
            "Copy the file again or, if it is not compressed, take .gz off its name."
        ) from None
    except FileNotFoundError:
        raise missing_file(path) from None


def missing_file(path: str) -> InputError:
    return InputError(f"{path}: no such file. Check the path.")


def _open_text(stream: IO[bytes], path: str, encoding: str) -> IO[str]:
    if path.lower().endswith(".gz"):
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    try:
        return io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise InputError(
            f"Unknown --encoding {encoding!r}. Give a name such as utf-8, cp1252 or utf-16."
        ) from None


def _wrong_encoding(place: str, encoding: str, reason: str) -> InputError:
    return InputError(
        f"{place}: the line is not {encoding} text ({reason}). Save the file as UTF-8, "
        "or name its encoding with --encoding (from Windows, often cp1252 or utf-16)."
    )
