"""Keeps arrays in a file with a checksum for each page, so that a reader checks just what it reads.

The layout is in docs/formats.md, "A search index".
"""

import json
import mmap
import struct
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from xxhash import xxh3_64_intdigest

from noc_core.arrays import Array

PAGE = 1 << 15
_TRAILER = struct.Struct("<QQ")  # the size of the pages, and the checksum of what follows them


class DamageError(Exception):
    """A part of the file does not match its checksum."""


def paged_chunks(
    opening: bytes, arrays: Iterable[tuple[str, Array]], values: dict[str, Any]
) -> Iterator[bytes]:
    """Yields the file's bytes, holding one array at a time. `values` must be JSON."""
    directory, checksums, pending = {}, list[int](), bytearray(opening)

    def pages(size: int) -> bytes:
        done = bytes(pending[:size])
        del pending[:size]
        checksums.extend(xxh3_64_intdigest(done[start : start + PAGE]) for start in range(0, size, PAGE))
        return done

    for name, array in arrays:
        pending += bytes(-len(pending) % 8)
        stored = array.astype(array.dtype.newbyteorder("<"), copy=False)
        directory[name] = len(checksums) * PAGE + len(pending), stored.dtype.str, stored.shape
        pending += stored.tobytes()
        yield pages(len(pending) - len(pending) % PAGE)
    size = len(checksums) * PAGE + len(pending)
    yield pages(len(pending))
    tail = np.array(checksums, "<u8").tobytes() + json.dumps({"arrays": directory, "values": values}).encode()
    yield tail + _TRAILER.pack(size, xxh3_64_intdigest(tail))


class PagedFile:
    def __init__(self, stream: IO[bytes]) -> None:
        """The stream may be closed afterwards."""
        data = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        size, checksum = _TRAILER.unpack(bytes(data[-_TRAILER.size :]).rjust(_TRAILER.size))
        self.pages, tail = data[:size], data[size : -_TRAILER.size]
        if xxh3_64_intdigest(tail) != checksum:
            raise DamageError
        self._checksums = np.frombuffer(tail, "<u8", -(-size // PAGE))
        self._checked: set[int] = set()
        described = json.loads(bytes(tail[self._checksums.nbytes :]))
        self._arrays, self.values = described["arrays"], described["values"]

    def __getitem__(self, name: str) -> "PagedArray":
        return PagedArray(self, *self._arrays[name])

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def check(self, pages: Iterable[int]) -> None:
        for page in set(pages) - self._checked:
            if xxh3_64_intdigest(self.pages[page * PAGE : (page + 1) * PAGE]) != self._checksums[page]:
                raise DamageError
            self._checked.add(page)


class PagedArray:
    """Offers the ways of reading an array that need not touch all of it. Each may raise DamageError."""

    def __init__(self, file: PagedFile, offset: int, dtype: str, shape: list[int]) -> None:
        self._file, self._offset = file, offset
        self._array: Array = np.ndarray(shape, dtype, file.pages, offset)
        self._row = self._array[:1].nbytes

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, rows: slice) -> Array:
        first, end = (self._offset + row * self._row for row in rows.indices(len(self))[:2])
        self._file.check(range(first // PAGE, -(-end // PAGE)))
        return self._array[rows]

    def take(self, rows: Array, axis: int = 0) -> Array:
        """Rows must be shorter than a page, and `axis` must be the first."""
        starts = self._offset + rows.astype(np.int64) * self._row
        ends = np.concatenate([starts, starts + self._row - 1], axis=None)
        self._file.check(np.flatnonzero(np.bincount(ends // PAGE)).tolist())
        return self._array.take(rows, axis)

    def searchsorted(self, wanted: Array) -> Array:
        places = self._array.searchsorted(wanted)
        # A search that damage led astray would end beside a damaged value.
        self.take(np.append(places - 1, places).clip(0, len(self) - 1) if len(self) else places[:0])
        return places
