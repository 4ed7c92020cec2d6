"""Dataclasses of arrays and plain values as checksummed bytes (docs/formats.md). Nothing is pickled."""

import dataclasses
import json
import re
import typing
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from xxhash import xxh3_128_hexdigest

from noc_core.errors import InputError

VERSION = 1
_HEADER = re.compile(rb"noc (\w+) (\d{1,6}) ([0-9a-f]{32})\n")
_VALUES = "values.json"

Block = TypeVar("Block")


def pack(block: Any) -> bytes:
    arrays: dict[str, np.ndarray] = {}
    values = json.dumps(_flatten(block, "", arrays), allow_nan=False)
    body = safetensors.numpy.save({**arrays, _VALUES: np.frombuffer(values.encode(), np.uint8)})
    return f"noc {_kind(type(block))} {VERSION} {xxh3_128_hexdigest(body)}\n".encode() + body


def unpack(cls: type[Block], data: bytes, source: str = "a block of the run") -> Block:
    kind = _kind(cls)
    header = _HEADER.match(data)
    if not header or header[1].decode() != kind:
        raise InputError(f"{source} is not a noc {kind} file, or its first line is damaged. Check the path.")
    if int(header[2]) > VERSION:
        raise InputError(
            f"{source} has format version {int(header[2])}, and this noc reads up to {VERSION}. Upgrade noc."
        )
    body = data[header.end() :]
    if xxh3_128_hexdigest(body) != header[3].decode():
        raise InputError(f"{source} is cut short or damaged: its checksum is wrong. Restore it from a copy.")
    try:
        arrays = safetensors.numpy.load(body)
        return _restore(cls, json.loads(arrays[_VALUES].tobytes()), "", arrays)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{source} does not hold a whole {kind} ({error}). Restore it from a copy."
        ) from error


def checksum(data: bytes) -> str:
    """The one that a block's first line gives."""
    header = _HEADER.match(data)
    return header[3].decode() if header else ""


def _kind(cls: type) -> str:
    return cls.__name__.lower()


def _flatten(block: Any, path: str, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    values = {}
    for field in dataclasses.fields(block):
        value = getattr(block, field.name)
        if isinstance(value, np.ndarray):
            arrays[path + field.name] = np.ascontiguousarray(value)
        elif dataclasses.is_dataclass(value):
            values[field.name] = _flatten(value, f"{path}{field.name}.", arrays)
        else:
            values[field.name] = value
    return values


def _restore(cls: type[Block], values: dict[str, Any], path: str, arrays: dict[str, np.ndarray]) -> Block:
    for name, hint in typing.get_type_hints(cls).items():
        nested = [option for option in (hint, *typing.get_args(hint)) if dataclasses.is_dataclass(option)]
        if path + name in arrays:
            values[name] = arrays[path + name]
        elif nested and values.get(name) is not None:
            values[name] = _restore(typing.cast(type, nested[0]), values[name], f"{path}{name}.", arrays)
    return cls(**values)
