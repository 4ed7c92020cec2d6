"""Dataclasses of arrays and plain values as checksummed bytes (docs/formats.md). Nothing is pickled."""

import dataclasses
import json
import re
import typing
from collections.abc import Iterator
from functools import cache, reduce
from operator import getitem
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from xxhash import xxh3_128_hexdigest

from noc_core.errors import InputError
from noc_core.storage.schema import SCHEMAS, STORED_KINDS, Fields, Layout, Schema

_HEADER = re.compile(rb"noc (\w+) ([1-9]\d{0,5}) ([0-9a-f]{32})\n")
_VALUES = "values.json"

Block = TypeVar("Block")


def pack(block: Any) -> bytes:
    kind, schema = _format_of(type(block))
    arrays: dict[str, np.ndarray] = {}
    values = json.dumps(_flatten(block, schema.layout, "", arrays), allow_nan=False)
    body = safetensors.numpy.save({**arrays, _VALUES: np.frombuffer(values.encode(), np.uint8)})
    return f"noc {kind} {schema.version} {xxh3_128_hexdigest(body)}\n".encode() + body


def unpack(cls: type[Block], data: bytes, source: str = "a block of the run") -> Block:
    kind, schema = _format_of(cls)
    header = _HEADER.match(data)
    if not header or header[1].decode() != kind:
        raise InputError(f"{source} is not a noc {kind} file, or its first line is damaged. Check the path.")
    version = int(header[2])
    if version > schema.version:
        raise InputError(
            f"{source} has format version {version}, and this noc reads up to {schema.version}. Upgrade noc."
        )
    body = data[header.end() :]
    if xxh3_128_hexdigest(body) != header[3].decode():
        raise InputError(f"{source} is cut short or damaged: its checksum is wrong. Restore it from a copy.")
    try:
        fields = _read_fields(body)
        for migrate in schema.migrations[version - 1 :]:
            migrate(fields)
        return _restore(cls, schema.layout, fields)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{source} does not hold a whole {kind} ({error}). Restore it from a copy."
        ) from error


def checksum(data: bytes) -> str:
    """The one that a block's first line gives."""
    header = _HEADER.match(data)
    return header[3].decode() if header else ""


def layout_of(cls: type) -> Layout:
    """That of the dataclass as it now stands."""
    hints, parts = typing.get_type_hints(cls), _part_classes(cls)
    names = [field.name for field in dataclasses.fields(cls)]
    return {name: layout_of(parts[name]) if name in parts else hints[name] for name in names}


def entries(layout: Layout) -> Iterator[tuple[str, str, Any]]:
    """Each field's stored name, attribute, and type or layout."""
    for key, content in layout.items():
        name, attribute = (key, key) if isinstance(key, str) else key
        yield name, attribute, content


def _format_of(cls: type) -> tuple[str, Schema]:
    if kind := STORED_KINDS.get(cls):
        return kind, SCHEMAS[kind]
    return _passing_format(cls)


@cache
def _passing_format(cls: type) -> tuple[str, Schema]:
    """A plan or a record is read only by the code that wrote it."""
    return cls.__name__.lower(), Schema(layout_of(cls))


@cache
def _part_classes(cls: type) -> dict[str, type]:
    return {
        name: typing.cast(type, option)
        for name, hint in typing.get_type_hints(cls).items()
        for option in (hint, *typing.get_args(hint))
        if dataclasses.is_dataclass(option)
    }


def _flatten(block: Any, layout: Layout, path: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    values = {}
    for name, attribute, content in entries(layout):
        value = getattr(block, attribute)
        if isinstance(value, np.ndarray):
            arrays[path + name] = np.ascontiguousarray(value)
        elif isinstance(content, dict) and value is not None:
            values[name] = _flatten(value, content, f"{path}{name}.", arrays)
        else:
            values[name] = value
    return values


def _read_fields(body: bytes) -> Fields:
    arrays = safetensors.numpy.load(body)
    fields = json.loads(arrays.pop(_VALUES).tobytes())
    for path, array in arrays.items():
        *parts, name = path.split(".")
        reduce(getitem, parts, fields)[name] = array
    return fields


def _restore(cls: type[Block], layout: Layout, fields: Fields) -> Block:
    # A class's default must not stand in for a migration: the default may change, and the file does not.
    if odd := set(fields) ^ {name for name, _, _ in entries(layout)}:
        raise ValueError(f"missing or unknown: {', '.join(sorted(odd))}")
    attributes = {}
    for name, attribute, content in entries(layout):
        value = fields[name]
        if isinstance(content, dict) and value is not None:
            value = _restore(_part_classes(typing.cast(type, cls))[attribute], content, value)
        attributes[attribute] = value
    return cls(**attributes)
