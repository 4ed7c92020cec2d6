"""Reads plain text, with each line or the whole file as a document."""

import io
from collections.abc import Iterator, Sequence
from itertools import chain

from noc_core.errors import InputError
from noc_core.reading.documents import MAX_DOCUMENT_CHARACTERS, Document, ReadOptions, too_large
from noc_core.reading.fields import find_path
from noc_core.reading.formats.table_header import NULL, read_head, refuse_other_layouts, shows_header
from noc_core.reading.formats.tables import table_documents
from noc_core.reading.input_file import InputFile
from noc_core.reading.lines import lines_of
from noc_core.reading.notices import warn_once


def read_text_lines(file: InputFile, options: ReadOptions, columns: Sequence[str]) -> Iterator[Document]:
    lines = lines_of(file, options.encoding)
    head = read_head(lines)
    tabs = [line.lstrip().count("\t") for line in head if line.strip()]
    has_columns = len(tabs) > 1 and 0 < min(tabs) == max(tabs)
    own_field = options.text_fields != ReadOptions.text_fields
    # Spreadsheets save tab-delimited tables as .txt.
    if not options.format and (shows_header(head, options) or (has_columns and own_field)):
        yield from table_documents(chain(head, lines), file, options, columns)
        return
    refuse_other_layouts(head, file.name)
    _refuse_columns(file, options, columns)
    if has_columns:
        warn_once(
            f"{file.name} has columns, but each whole line is read. "
            "If it has a header, name a column with --text-field, and give --format tsv or no --format."
        )
    elif own_field:
        warn_once(f"{file.name} has no header that names --text-field, so each whole line is read.")
    # Blank lines count, so that results line up with the file.
    for number, line in enumerate(chain(head, lines), 1):
        text = line.removesuffix("\n")
        yield Document(id="", text="" if text == NULL else text, place=f"{file.name}:{number}")


def read_text_file(file: InputFile, options: ReadOptions, columns: Sequence[str]) -> Iterator[Document]:
    _refuse_columns(file, options, columns)
    if options.text_fields != ReadOptions.text_fields:
        warn_once("--text-field does not apply to a file that is one document.")
    text = io.StringIO()
    for line in lines_of(file, options.encoding):
        text.write(line)
        if text.tell() > MAX_DOCUMENT_CHARACTERS:
            other = ", or leave out --file-per-document" if file.extension == ".txt" else ""
            raise too_large(f"{file.name}:1", f"Split the file{other}.")
    yield Document(id="", text=text.getvalue(), place=f"{file.name}:1")


def _refuse_columns(file: InputFile, options: ReadOptions, columns: Sequence[str]) -> None:
    if options.id_field != ReadOptions.id_field:
        warn_once("--id-field does not apply to plain text, whose ids come from the file's name.")
    for column in columns:
        if not find_path(file.partition, column, file.name):
            raise InputError(f"{file.name}: plain text has no column {column!r}. Give a table or JSON.")
