"""Unpacks a compressed stream, within a limit on how far it may swell."""

import bz2
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any
from zipfile import BadZipFile

import cramjam

from noc_core.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Text packs to about a quarter. Data under the allowance may swell by any factor.
MAX_SWELLING = 200
ALLOWANCE_BYTES = 32_000_000
BLOCK_BYTES = 1 << 16
MAX_HADOOP_CHUNK = 1 << 26  # Hadoop's own default is 256 kB

Read = Callable[[int], bytes]
_DAMAGE = (
    EOFError,
    OSError,
    BadZipFile,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    cramjam.DecompressionError,
)


def _streams(new_decompressor: Callable[[], Any], read: Read) -> Iterator[bytes]:
    """Unpacks streams in a row. `bz2.open` and `lzma.open` would stop in silence at a damaged one."""
    data = b""
    while True:
        decompressor = new_decompressor()
        while not decompressor.eof:
            block = decompressor.decompress(data, BLOCK_BYTES)
            data = getattr(decompressor, "unconsumed_tail", b"")  # only zlib hands input back
            if block:
                yield block
            elif not decompressor.eof and not (data := read(BLOCK_BYTES)):
                raise EOFError("it ends within a stream")
        data = decompressor.unused_data
        while not (data := data.lstrip(b"\0")):  # zeros are padding
            if not (data := read(BLOCK_BYTES)):
                return


def _hadoop_blocks(decompress_into: Callable[[bytes, bytearray], int], read: Read) -> Iterator[bytes]:
    """A block is its unpacked size, then chunks that each follow their packed size."""

    def whole(data: bytes, size: int) -> bytes:
        if len(data) < size:
            raise EOFError("it ends within a block")
        return data

    while start := read(4):
        left = int.from_bytes(whole(start, 4), "big")
        while left:
            if (size := int.from_bytes(whole(read(4), 4), "big")) > MAX_HADOOP_CHUNK:
                raise OSError("it is not in Hadoop's framing")
            chunk = bytearray(min(left, 255 * size, MAX_HADOOP_CHUNK))  # neither codec swells further
            filled = decompress_into(whole(read(size), size), chunk)
            left -= filled
            yield bytes(chunk[:filled])


def _lz4_into(data: bytes, chunk: bytearray) -> int:
    return cramjam.lz4.decompress_block_into(data, chunk, output_len=len(chunk))


UNPACKERS: dict[str, Callable[[Read], Iterator[bytes]]] = {
    ".gz": partial(_streams, partial(zlib.decompressobj, 16 + zlib.MAX_WBITS)),
    ".deflate": partial(_streams, zlib.decompressobj),
    ".bz2": partial(_streams, bz2.BZ2Decompressor),
    ".xz": partial(_streams, lzma.LZMADecompressor),
    ".zst": partial(_streams, zstd.ZstdDecompressor),
    ".snappy": partial(_hadoop_blocks, cramjam.snappy.decompress_raw_into),
    ".lz4": partial(_hadoop_blocks, _lz4_into),
}
_UNBOUNDED = (".bz2", ".xz", ".zst")  # the others swell a thousandfold at most


def check_swelling(packed: int, unpacked: int, name: str) -> None:
    if unpacked > max(ALLOWANCE_BYTES, MAX_SWELLING * packed):
        raise InputError(
            f"{name}: it unpacks to over {MAX_SWELLING} times its size, which is past the limit. "
            "If the content is right, unpack it yourself, or export it as CSV."
        )


@contextmanager
def explained_damage(name: str, *others: type[Exception]) -> Iterator[None]:
    faults: tuple[type[Exception], ...] = (*_DAMAGE, *others)
    try:
        yield
    except faults as error:
        raise InputError(
            f"{name}: the compressed data is cut short or damaged ({error}). Copy the file again or, if it "
            "is not compressed in that way, unpack it yourself or mend the ending of its name."
        ) from None


def unpacked(stream: IO[bytes], extension: str, name: str) -> Iterator[bytes]:
    """Where the limit applies it unpacks well ahead, so that no time is spent on a file that is refused."""
    packed = size = given = 0
    ahead: list[bytes] = []

    def read(count: int) -> bytes:
        nonlocal packed
        data = stream.read(count)
        packed += len(data)
        return data

    try:
        with explained_damage(name):
            for block in UNPACKERS[extension](read):
                ahead.append(block)
                size += len(block)
                if extension in _UNBOUNDED:
                    check_swelling(packed, size, name)
                    if size - given <= ALLOWANCE_BYTES:
                        continue
                yield from ahead
                ahead, given = [], size
    except MemoryError:  # xz takes as much as the file's header asks for
        raise InputError(f"{name}: unpacking it needs too much memory. Unpack it yourself.") from None
    yield from ahead
