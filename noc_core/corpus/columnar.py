"""Parquet, through the optional pyarrow."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from noc_core.corpus.documents import Document, ReadOptions
from noc_core.corpus.fields import find_columns, find_path, nested_names, value_at
from noc_core.corpus.input_file import InputFile
from noc_core.corpus.values import as_text
from noc_core.errors import InputError

BATCH_ROWS = 256
BUFFER_BYTES = 1 << 20


def read_parquet(file: InputFile, options: ReadOptions, others: Sequence[str]) -> Iterator[Document]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{file.name}: reading Parquet needs pyarrow. Run: pip install pyarrow") from None

    with file.open_seekable() as stream:
        try:
            table = pyarrow.parquet.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
            yield from _documents(table, options, others, file.name)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"{file.name}: not a whole Parquet file ({error}). Copy or export it again."
            ) from None


def _documents(table: Any, options: ReadOptions, others: Sequence[str], name: str) -> Iterator[Document]:
    # Each nested field that is asked for counts as one more column.
    outline = _outline(table.schema_arrow)
    names = list(table.schema_arrow.names)
    paths = [[column] for column in names]
    for wanted in dict.fromkeys([*options.text_fields, options.id_field, *others]):
        if len(path := find_path(outline, wanted, name) or []) > 1:
            names.append(wanted)
            paths.append(path)
    hints = [inner for inner in nested_names(outline) if inner not in names]  # for the message
    columns = find_columns(names + hints, options, others, name)
    used = {*columns.texts, columns.id, columns.label, columns.sublabel, *columns.others.values()}
    read = {position: path for position, path in enumerate(paths) if position in used}

    batches = table.iter_batches(
        BATCH_ROWS, columns=sorted({path[0] for path in read.values()}), use_threads=False
    )
    cells = [""] * len(names)
    for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
        for position, path in read.items():
            value = value_at(row, path)
            if position in columns.texts and not isinstance(value, str | None):
                raise InputError(
                    f"{name}:{number}: the column {names[position]!r} does not hold strings. "
                    "Name one that does with --text-field."
                )
            is_time_id = position == columns.id and isinstance(value, datetime)
            cells[position] = str(value) if is_time_id else as_text(value)  # released ids must still join
        yield columns.document(cells, f"{name}:{number}")


def _outline(fields: Any) -> dict[str, Any]:
    """A schema in the shape of a record."""
    import pyarrow

    return {
        field.name: _outline(field.type) if pyarrow.types.is_struct(field.type) else "" for field in fields
    }
