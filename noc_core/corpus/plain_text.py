"""Plain text: a document a line, or a document a file."""

import io
from collections.abc import Iterator

from noc_core.corpus.documents import MAX_DOCUMENT_CHARACTERS, Document, ReadOptions, too_large
from noc_core.corpus.lines import read_lines


def read_text_lines(path: str, options: ReadOptions) -> Iterator[Document]:
    # Blank lines count, so that results line up with the file.
    for number, line in enumerate(read_lines(path, options.encoding), 1):
        yield Document(id="", text=line.removesuffix("\n"), place=f"{path}:{number}")


def read_text_file(path: str, options: ReadOptions) -> Iterator[Document]:
    text = io.StringIO()
    for line in read_lines(path, options.encoding):
        text.write(line)
        if text.tell() > MAX_DOCUMENT_CHARACTERS:
            raise too_large(f"{path}:1", "Split the file, or leave out --file-per-document.")
    yield Document(id="", text=text.getvalue(), place=f"{path}:1")
