"""Reads an array of JSON records, or records one after another, with only one in memory at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from noc_core.errors import InputError
from noc_core.reading.documents import MAX_DOCUMENT_CHARACTERS, Document, ReadOptions, too_large
from noc_core.reading.formats.json_records import DECODER, JsonObject, record_documents
from noc_core.reading.input_file import InputFile
from noc_core.reading.lines import blocks_of

_SPACE = re.compile(r"[ \t\n\ufeff]*")
_LONGEST_LITERAL = len("-Infinity")


def read_json(file: InputFile, options: ReadOptions, columns: Sequence[str]) -> Iterator[Document]:
    records = _records(_Cursor(file, options.encoding), options)
    return record_documents(records, options, columns, file.partition)


def _records(cursor: "_Cursor", options: ReadOptions) -> Iterator[tuple[str, JsonObject]]:
    number = 0
    while cursor.peek():
        if not cursor.skip("["):
            yield cursor.place(), cursor.record("{")
            continue
        while not cursor.skip("]"):
            number += 1
            place = f"{cursor.place()} (item {number})"  # a whole array is often on one line
            item = cursor.record('{"')
            yield place, {options.text_fields[0]: item} if isinstance(item, str) else item
            if not cursor.skip(",") and cursor.peek() != "]":
                raise cursor.broken("Expecting ',' or ']'")


class _Cursor:
    def __init__(self, file: InputFile, encoding: str) -> None:
        self._name, self._blocks = file.name, blocks_of(file, encoding)
        self._text, self._at, self._line = "", 0, 1

    def place(self) -> str:
        return f"{self._name}:{self._line}"

    def peek(self) -> str:
        """Returns the next character that is not a space, or nothing at the end."""
        skipped = 0
        while skipped <= MAX_DOCUMENT_CHARACTERS:
            skipped += len(self._text) - self._at
            self._move(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]
        raise InputError(f"{self.place()}: over {MAX_DOCUMENT_CHARACTERS:,} blank characters. Remove them.")

    def skip(self, character: str) -> bool:
        if found := self.peek() == character:
            self._at += 1
        return found

    def record(self, openings: str) -> Any:
        if not (opening := self.peek()) or opening not in openings:
            raise self.broken("Expecting an object" if opening else "it is cut short")
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise self.broken("nested too deeply") from None
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos >= len(self._text) - _LONGEST_LITERAL
                if cut and len(self._text) - self._at > MAX_DOCUMENT_CHARACTERS:
                    raise self._too_large() from None
                if not (cut and self._read_more()):
                    self._move(error.pos)
                    raise self.broken(error.msg.removesuffix(" starting at")) from None
            else:
                if end - self._at > MAX_DOCUMENT_CHARACTERS:
                    raise self._too_large()
                self._move(end)
                return value

    def broken(self, reason: str) -> InputError:
        return InputError(
            f"{self.place()}: broken JSON ({reason}, at {self._text[self._at : self._at + 20]!r}). "
            'Give an array of objects, such as [{"text": "..."}], or one object a line.'
        )

    def _too_large(self) -> InputError:
        return too_large(self.place(), "Split it or, if it wraps a list of documents, save that list alone.")

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        if block := next(self._blocks, ""):
            self._text, self._at = self._text[self._at :] + block, 0
        return bool(block)
