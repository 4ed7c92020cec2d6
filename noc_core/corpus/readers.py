"""Reading a file of any supported format as a stream of documents."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from noc_core.corpus import standard_input
from noc_core.corpus.archives import open_members
from noc_core.corpus.documents import Document, ReadOptions
from noc_core.corpus.input_file import InputFile, split_extensions
from noc_core.corpus.json_file import read_json
from noc_core.corpus.json_lines import read_json_lines
from noc_core.corpus.notices import warn_once
from noc_core.corpus.parquet import read_parquet
from noc_core.corpus.plain_text import read_text_file, read_text_lines
from noc_core.corpus.tables import read_table
from noc_core.corpus.workbooks import read_workbook
from noc_core.errors import InputError
from noc_core.storage.outputs import SKIPPED_PREFIXES

__all__ = ["Document", "ReadOptions", "is_hidden", "read_documents", "readable_files"]

Reader = Callable[[InputFile, ReadOptions, Sequence[str]], Iterator[Document]]

_ARCHIVE = ".zip"
_TEXT_READERS: dict[str, Reader] = {
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json,
    ".csv": read_table,
    ".tsv": read_table,
    ".txt": read_text_lines,
    ".html": read_text_file,
    ".htm": read_text_file,
}
# These have a compression of their own.
_BINARY_READERS: dict[str, Reader] = {
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
}
# Notes, mail and news folders, whose files often have a number or nothing for an extension.
_WHOLE_FILE_EXTENSIONS = {".txt", ".text", ".md", ".rst", ""}
_HIDDEN_NAMES = {"thumbs.db", "desktop.ini"}
_LEAVING_OUT = "To leave it out, give a glob such as 'folder/*.csv'."
_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e|copying|changelog)(\.(txt|md|rst|html?))?", re.IGNORECASE)


def read_documents(
    path: str, options: ReadOptions, name: str | None = None, columns: Sequence[str] = ()
) -> Iterator[Document]:
    """Yield a file's documents in order, each with its values of `columns`.

    One without an id gets `name:row`, or `name` if it is the whole file. The name defaults to the file's
    own; with several files, pass the one from `inputs.name_files`, so that these ids cannot collide.
    """
    if standard_input.is_spool(path):
        file, name = InputFile.at(path, standard_input.NAME), standard_input.NAME
    else:
        file, name = InputFile.at(path), name or os.path.basename(path)
    if not _is_archive(path):
        yield from _read(file, options, name, columns)
        return
    with open_members(file) as members:
        inside = len(file.name)
        shown = {
            each.name: each for each in members if not any(map(is_hidden, each.name[inside:].split("/")))
        }
        if not shown:
            raise InputError(f"{file.name}: the archive holds no files to read. Check it.")
        for member in readable_files(list(shown), options, archived=True):
            if shown[member].compression or _is_archive(member):  # the swellings would multiply
                raise InputError(f"{member}: a compressed file inside an archive. Unpack the archive first.")
            yield from _read(shown[member], options, name + member[inside:], columns)


def readable_files(paths: Sequence[str], options: ReadOptions, archived: bool = False) -> list[str]:
    """Those files of one folder, glob or archive that hold documents; an error if none does."""
    readers = {path: _find_reader(*split_extensions(path), options) for path in paths}
    readable = [path for path in paths if readers[path] or _is_archive(path)]
    notes = {path for path in paths if _ABOUT_THE_DATA.fullmatch(os.path.basename(path))}
    unknown = sorted(set(paths).difference(readable, notes))
    if not readable:
        raise _unknown_format((unknown or paths)[0])
    if unknown and not archived:  # it may be a part of the corpus, and cron reads no warnings
        raise InputError(f"{_unknown_format(unknown[0])} {_LEAVING_OUT}")
    if unknown:
        warn_once(f"{len(unknown):,} file(s) of an unknown kind left out, such as {unknown[0]!r}.")
    kinds = {readers[path] for path in readable if path not in notes}
    doubtful = {path for path in notes if readers[path] and kinds - {readers[path]}}
    # A glob can leave a file out of a folder, but not out of an archive.
    for path in sorted(doubtful):
        warn_once(
            f"{path} is left out, since it seems to describe the data. To read it, unpack the archive."
            if archived
            else f"{path} is read as data. {_LEAVING_OUT}"
        )
    return [path for path in readable if not (archived and path in doubtful)]


def is_hidden(name: str) -> bool:
    return (name.startswith(SKIPPED_PREFIXES) and name not in (".", "..")) or name.lower() in _HIDDEN_NAMES


def _read(file: InputFile, options: ReadOptions, name: str, columns: Sequence[str]) -> Iterator[Document]:
    reader = _find_reader(file.extension, file.compression, options)
    if reader is None:
        raise _unknown_format(file.name)
    # A file name need not be valid UTF-8, but an id must.
    name = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    for row, document in enumerate(reader(file, options, columns), 1):
        if not document.id:
            document.id = name if reader is read_text_file else f"{name}:{row}"
        yield document


def _find_reader(extension: str, compression: str, options: ReadOptions) -> Reader | None:
    if options.file_per_document and (extension in _WHOLE_FILE_EXTENSIONS or extension[1:].isdigit()):
        return read_text_file
    return _TEXT_READERS.get(extension) or (None if compression else _BINARY_READERS.get(extension))


def _is_archive(path: str) -> bool:
    return path.lower().endswith(_ARCHIVE)


def _unknown_format(path: str) -> InputError:
    return InputError(
        f"{path}: unknown kind of file. Export, unpack or rename it as .jsonl, .json, .csv, .tsv, .txt or "
        ".html (each also .gz, .bz2, .xz or .zst), .xlsx, .parquet or .zip; "
        "for text files that are one document each, add --file-per-document."
    )
