"""Parquet, through the optional pyarrow."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from noc_core.corpus.documents import MAX_DOCUMENT_CHARACTERS, Document, ReadOptions, too_large
from noc_core.corpus.fields import find_columns
from noc_core.corpus.lines import missing_file
from noc_core.errors import InputError
from noc_core.storage import files

BATCH_ROWS = 256
BUFFER_BYTES = 1 << 20


def read_parquet(path: str, options: ReadOptions) -> Iterator[Document]:
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = stack.enter_context(files.open_binary(path))
        except FileNotFoundError:
            raise missing_file(path) from None
        if not stream.seekable():  # the index is at the end of the file, and HDFS only streams
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        for number, (text, identifier, label, sublabel) in enumerate(_rows(stream, path, options), 1):
            place = f"{path}:{number}"
            if not isinstance(text, str | None):
                raise InputError(
                    f"{place}: the column {options.text_field!r} does not hold strings. "
                    "Name one that does with --text-field."
                )
            if text and len(text) > MAX_DOCUMENT_CHARACTERS:
                raise too_large(place)
            yield Document(
                id=_string(identifier),
                text=text or "",
                label=_string(label) or None,
                sublabel=_string(sublabel) or None,
                place=place,
            )


def _rows(stream: IO[bytes], path: str, options: ReadOptions) -> Iterator[list[object]]:
    """Yield the text, id, label and sublabel of each row."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{path}: reading Parquet needs pyarrow. Run: pip install pyarrow") from None

    try:
        table = pyarrow.parquet.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
        names = table.schema_arrow.names
        wanted = [None if column is None else names[column] for column in find_columns(names, options, path)]
        columns = sorted({name for name in wanted if name is not None})
        for batch in table.iter_batches(BATCH_ROWS, columns=columns, use_threads=False):
            for row in batch.to_pylist():
                yield [row.get(name) for name in wanted]
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path}: not a whole Parquet file ({error}). Copy or export it again.") from None


def _string(value: object) -> str:
    return "" if value is None else str(value)
