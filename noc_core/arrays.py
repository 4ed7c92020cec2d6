"""Array helpers that counts, trees and shards share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def pair_keys(first: ArrayLike, second: ArrayLike) -> Array:
    """One sortable integer for each pair of non-negative 32-bit ones."""
    return np.asarray(first, np.int64) << 32 | np.asarray(second, np.int64)


def split_keys(keys: Array) -> tuple[Array, Array]:
    return keys >> 32, keys & 0xFFFFFFFF


def starts_of(lengths: ArrayLike) -> Array:
    """Where each stretch starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Array, lengths: Array) -> Array:
    """The indices of all the stretches, one after another."""
    offsets = starts_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def sum_by(groups: Array, values: Array, size: int) -> Array:
    return np.bincount(groups, values, size).astype(values.dtype if values.dtype.kind == "f" else np.int64)


def group_keys(keys: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and each key's place among them."""
    first, second = split_keys(keys)
    index_bits, second_bits = len(keys).bit_length(), int(second.max(initial=0)).bit_length()
    if int(first.max(initial=0)).bit_length() + second_bits + index_bits > 63:
        return np.unique(keys, return_inverse=True)
    # Sorting values is several times faster than finding their order, so each carries its index along.
    packed = np.sort((first << second_bits | second) << index_bits | np.arange(len(keys)))
    order = packed & ((1 << index_bits) - 1)
    begins = np.diff(packed >> index_bits, prepend=-1) != 0
    groups = np.empty(len(keys), np.int64)
    groups[order] = np.cumsum(begins) - 1
    return keys[order[begins]], groups


def find_sorted(keys: Array, wanted: Array) -> Array:
    """The index of each wanted key, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


@dataclass(frozen=True)
class Tally:
    """A sparse table of sums, by sorted key."""

    keys: Array
    values: Array

    @classmethod
    def of(cls, keys: Array, values: Array | None = None) -> "Tally":
        """Sums the values of equal keys, or counts them."""
        if values is None:
            return cls(*np.unique(keys, return_counts=True))
        distinct, groups = group_keys(keys.astype(np.int64, copy=False))
        return cls(distinct, sum_by(groups, values, len(distinct)))

    @classmethod
    def total(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls.of(
            np.concatenate([part.keys for part in parts]), np.concatenate([part.values for part in parts])
        )

    def at(self, keys: Array) -> Array:
        return np.append(self.values, 0)[find_sorted(self.keys, keys)]
