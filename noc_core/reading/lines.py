"""Decodes a file as text, in lines or in blocks."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import IO

from noc_core.errors import InputError
from noc_core.reading.documents import FORMATS, MAX_DOCUMENT_CHARACTERS, too_large
from noc_core.reading.input_file import InputFile

BYTE_ORDER_MARK = "\ufeff"
BLOCK_CHARACTERS = 1 << 18
# In a row. A spreadsheet may export a million.
MAX_BLANK_LINES = 2_000_000
_BLANK = ' \t\n,;|"'
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Hive gives the files of every format the same kind of name.
_BINARY = re.compile(
    rb"(?P<Parquet>PAR1\x15)|(?P<ORC>ORC(\n\x06|.{0,2}\0))|(?P<Avro>Obj\x01)|(?P<SequenceFile>SEQ\x06)|(?P<RCFile>RCF\x01)",
    re.DOTALL,
)


def lines_of(file: InputFile, encoding: str) -> Iterator[str]:
    """Yields each line, with any kind of line end as a newline. A fault in the file is an InputError."""
    number, blanks, held = 1, 0, 0
    try:
        with _open_text(file, encoding) as text:
            # The bound keeps a file with no line ends out of memory.
            while line := text.readline(MAX_DOCUMENT_CHARACTERS + 1):
                if len(line) > MAX_DOCUMENT_CHARACTERS and not line.endswith("\n"):
                    raise too_large(f"{file.name}:{number}")
                if "\0" in line:
                    raise _undecodable(file.name, number, encoding)
                blanks = 0 if line.lstrip(_BLANK) else blanks + 1
                if blanks > MAX_BLANK_LINES:
                    raise InputError(
                        f"{file.name}:{number - MAX_BLANK_LINES}: more blank lines follow than the limit of "
                        f"{MAX_BLANK_LINES:,}. Remove them."
                    )
                number += 1
                if line == "\n":  # held back, so that no work is spent on them before a refusal
                    held += 1
                    continue
                if held:
                    yield from repeat("\n", held)
                    held = 0
                # On any line, since files get concatenated.
                yield line.removeprefix(BYTE_ORDER_MARK)
            yield from repeat("\n", held)
    except UnicodeError as error:
        raise _undecodable(file.name, number, encoding, error) from None


def blocks_of(file: InputFile, encoding: str) -> Iterator[str]:
    """Yields the text in blocks, for a format whose lines may be of any length."""
    number = 1
    try:
        with _open_text(file, encoding) as text:
            while block := text.read(BLOCK_CHARACTERS):
                if "\0" in block:
                    number += block.count("\n", 0, block.index("\0"))
                    raise _undecodable(file.name, number, encoding)
                number += block.count("\n")
                yield block
    except UnicodeError as error:
        raise _undecodable(file.name, number, encoding, error) from None


@contextmanager
def _open_text(file: InputFile, encoding: str) -> Iterator[IO[str]]:
    with file.open() as stream:
        start = stream.peek(8)  # type: ignore[attr-defined]
        if binary := _BINARY.match(start):
            kind = binary.lastgroup or ""
            remedy = f"Give --format {kind.lower()}" if kind.lower() in FORMATS else "Export it as JSON Lines"
            raise InputError(f"{file.name}: its format is {kind}, which is not text. {remedy}.")
        try:
            text = io.TextIOWrapper(stream, encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"Unknown --encoding {encoding!r}. Give a name such as utf-8, cp1252 or utf-16."
            ) from None
        marked = next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)
        if marked and not codecs.lookup(encoding).name.startswith(marked):
            raise InputError(
                f"{file.name}:1: the file starts with the byte-order mark of {marked}, but is being read as "
                f"{encoding}. Give --encoding {marked}."
            )
        with text:
            yield text


def _undecodable(name: str, number: int, encoding: str, error: UnicodeError | None = None) -> InputError:
    if isinstance(error, UnicodeDecodeError):
        # Text is decoded a block ahead of the line being read.
        number += error.object.count(b"\n", 0, error.start)
    reason = "it cannot be decoded" if error else "it holds a NUL character"
    return InputError(
        f"{name}:{number}: the line is not {encoding} text ({reason}). Save the file as UTF-8, "
        "or name its encoding with --encoding (from Windows, often cp1252 or utf-16)."
    )
