"""Holds the array helpers that counts, trees and shards share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cython_ext.keys import find_keys, group_keys

Array = NDArray[Any]


def pair_keys(first: ArrayLike, second: ArrayLike) -> Array:
    """Packs each pair of non-negative 32-bit integers into one that sorts as the pair does."""
    return np.asarray(first, np.int64) << 32 | np.asarray(second, np.int64)


def split_keys(keys: Array) -> tuple[Array, Array]:
    return keys >> 32, keys & 0xFFFFFFFF


def starts_of(lengths: ArrayLike) -> Array:
    """Gives where each stretch starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Array, lengths: Array) -> Array:
    """Lists the indices of all the stretches, one after another."""
    offsets = starts_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def sum_by(groups: Array, values: Array, size: int) -> Array:
    return np.bincount(groups, values, size).astype(values.dtype if values.dtype.kind == "f" else np.int64)


def rows_by_group(groups: Array, count: int) -> list[Array]:
    """Lists each group's places, in order."""
    order = np.argsort(groups.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(groups, minlength=count))[:-1])


def find_sorted(keys: Array, wanted: Array) -> Array:
    """Finds the index of each wanted key, or -1. For pairs of small integers `find_keys` is faster."""
    if not len(keys):
        return np.full(len(wanted), -1)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


@dataclass(frozen=True)
class Tally:
    """Holds sums by sorted key. A key is a 32-bit integer, or a pair whose first number is small."""

    keys: Array
    values: Array

    @classmethod
    def of(cls, keys: Array, values: Array | None = None) -> "Tally":
        """Sums the values of equal keys, or counts them."""
        distinct, groups = group_keys(np.ascontiguousarray(keys, np.int64))
        return cls(distinct, np.bincount(groups) if values is None else sum_by(groups, values, len(distinct)))

    @classmethod
    def of_small(cls, keys: Array, values: Array) -> "Tally":
        """Sums faster than `of` if an array can have a place for each key. Sums of zero are left out."""
        sums = sum_by(keys, values, 0)
        return cls(np.flatnonzero(sums), sums[sums != 0])

    @classmethod
    def total(cls, parts: Sequence["Tally"]) -> "Tally":
        joined = cls.join(parts)
        return cls.of(joined.keys, joined.values)

    @classmethod
    def join(cls, parts: Sequence["Tally"]) -> "Tally":
        """Joins parts with ever higher keys."""
        return cls(
            np.concatenate([part.keys for part in parts]), np.concatenate([part.values for part in parts])
        )

    def at_least(self, least: int) -> "Tally":
        return Tally(self.keys[self.values >= least], self.values[self.values >= least])

    def at(self, keys: Array, missing: int = 0) -> Array:
        return np.append(self.values, [missing])[find_keys(self.keys, np.ascontiguousarray(keys, np.int64))]
