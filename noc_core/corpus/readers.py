"""Reading a file of any supported format as a stream of documents."""

import os
from collections.abc import Callable, Iterator

from noc_core.corpus.documents import Document, ReadOptions
from noc_core.corpus.json_lines import read_json_lines
from noc_core.corpus.parquet import read_parquet
from noc_core.corpus.plain_text import read_text_file, read_text_lines
from noc_core.corpus.tables import read_table
from noc_core.errors import InputError

__all__ = ["Document", "ReadOptions", "find_reader", "read_documents", "unknown_format"]

Reader = Callable[[str, ReadOptions], Iterator[Document]]

_READERS: dict[str, Reader] = {
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".csv": read_table,
    ".tsv": read_table,
    ".txt": read_text_lines,
}
# Notes, mail and news folders, whose files often have a number or nothing for an extension.
_WHOLE_FILE_EXTENSIONS = {".txt", ".text", ".md", ".rst", ""}


def read_documents(path: str, options: ReadOptions, name: str | None = None) -> Iterator[Document]:
    """Yield a file's documents in order.

    One without an id gets `name:row`, or `name` if it is the whole file. The name defaults to the file's
    own; with several files, pass the one from `inputs.name_files`, so that these ids cannot collide.
    """
    reader = find_reader(path, options)
    if reader is None:
        raise unknown_format(path)
    # A file name need not be valid UTF-8, but an id must.
    name = (name or os.path.basename(path)).encode(errors="surrogateescape").decode(errors="backslashreplace")
    for row, document in enumerate(reader(path, options), 1):
        if not document.id:
            document.id = name if reader is read_text_file else f"{name}:{row}"
        yield document


def find_reader(path: str, options: ReadOptions) -> Reader | None:
    if path.lower().endswith(".parquet"):
        return read_parquet
    extension = os.path.splitext(path.lower().removesuffix(".gz"))[1]
    if options.file_per_document and (extension in _WHOLE_FILE_EXTENSIONS or extension[1:].isdigit()):
        return read_text_file
    return _READERS.get(extension)


def unknown_format(path: str, among_others: bool = False) -> InputError:
    leave_out = " To leave it out, give a glob such as 'folder/*.csv'." if among_others else ""
    return InputError(
        f"{path}: unknown kind of file. Export or rename it as .jsonl, .csv, .tsv or .txt (each also .gz) "
        f"or .parquet; for text files that are one document each, add --file-per-document.{leave_out}"
    )
