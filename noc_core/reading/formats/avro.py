"""Reads Avro container files, through the optional fastavro."""

from collections.abc import Iterator, Sequence
from typing import Any

from noc_core.reading.documents import Document, ReadOptions
from noc_core.reading.formats.typed_rows import typed_documents
from noc_core.reading.input_file import InputFile, explained_faults


def read_avro(file: InputFile, options: ReadOptions, others: Sequence[str]) -> Iterator[Document]:
    with file.open() as stream, explained_faults(file.name, "Avro file"):
        import fastavro

        records: Any = fastavro.reader(stream)
        template = _template(records.writer_schema) or {}
        yield from typed_documents(template, lambda _: records, file, options, others)


def _template(schema: Any) -> dict[str, Any] | None:
    """Puts a schema in the shape of a record. A field that may be null has a list of schemas."""
    for each in schema if isinstance(schema, list) else [schema]:
        if isinstance(each, dict) and "fields" in each:
            return {field["name"]: _template(field["type"]) or "" for field in each["fields"]}
    return None
