"""Avro container files, through the optional fastavro."""

from collections.abc import Iterator, Sequence
from typing import Any

from noc_core.errors import InputError, NocError
from noc_core.reading.documents import Document, ReadOptions
from noc_core.reading.formats.typed_rows import typed_documents
from noc_core.reading.input_file import InputFile


def read_avro(file: InputFile, options: ReadOptions, others: Sequence[str]) -> Iterator[Document]:
    try:
        import fastavro
    except ImportError:
        raise InputError(f"{file.name}: reading Avro needs fastavro. Run: pip install fastavro") from None
    with file.open() as stream:
        try:
            records: Any = fastavro.reader(stream)
            outline = _outline(records.writer_schema) or {}
            yield from typed_documents(outline, lambda _: records, file, options, others)
        except NocError:
            raise
        except Exception as error:  # fastavro meets a damaged file with errors of every class
            raise InputError(
                f"{file.name}: not a whole Avro file ({error!r:.100}). Copy or export it again."
            ) from None


def _outline(schema: Any) -> dict[str, Any] | None:
    """A schema in the shape of a record. A field that may be null has a list of schemas."""
    for each in schema if isinstance(schema, list) else [schema]:
        if isinstance(each, dict) and "fields" in each:
            return {field["name"]: _outline(field["type"]) or "" for field in each["fields"]}
    return None
