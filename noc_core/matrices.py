"""Works on sparse matrices of counts. It is kept apart from `arrays`, since SciPy is slow to import."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from cython_ext.keys import count_in_rows
from noc_core.arrays import Array, Tally, pair_keys, rows_by_group, starts_of

_ROWS_AT_ONCE = 128


def product(first: Array | sparse.spmatrix, second: Array | sparse.spmatrix) -> Any:
    """Multiplies matrices without BLAS, whose order of sums depends on the processor."""
    if sparse.issparse(first) or sparse.issparse(second):
        return first @ second
    return (sparse.csr_matrix(first) @ second).reshape(first.shape[:-1] + second.shape[1:])[()]


def count_pairs(
    rows: Array, columns: Array, shape: tuple[int, int], counts: Array | None = None
) -> sparse.csr_matrix:
    counts = np.ones(len(rows), np.int32) if counts is None else counts
    return sparse.csr_matrix((counts, (rows, columns)), shape, np.int32)


def count_by_row(columns: Array, starts: Array, width: int) -> sparse.csr_matrix:
    """Counts faster than `count_pairs`, if the columns come row by row."""
    counted = count_in_rows(np.ascontiguousarray(columns, np.int32), starts, width)
    return sparse.csr_matrix(counted, (len(starts) - 1, width))


def with_columns(matrix: sparse.csr_matrix, new_numbers: Array, width: int) -> sparse.csr_matrix:
    """Renumbers the columns, and drops those that get -1."""
    columns = new_numbers.astype(np.int32)[matrix.indices]
    kept = columns >= 0
    ends = matrix.indptr - np.searchsorted(np.flatnonzero(~kept), matrix.indptr)
    return sparse.csr_matrix((matrix.data[kept], columns[kept], ends), (matrix.shape[0], width))


def largest_columns(matrix: sparse.spmatrix) -> Array:
    """Gives the column of each row's largest entry, or -1. The first wins a tie."""
    rows, columns = matrix.tocsr(), np.full(matrix.shape[0], -1)
    lengths = np.diff(rows.indptr)
    if rows.nnz:
        starts = rows.indptr[:-1][lengths > 0]
        is_largest = rows.data == np.repeat(np.maximum.reduceat(rows.data, starts), lengths[lengths > 0])
        columns[lengths > 0] = np.minimum.reduceat(np.where(is_largest, rows.indices, rows.shape[1]), starts)
    return columns


def tally_of(matrix: sparse.csr_matrix) -> Tally:
    """Keys each entry by its (row, column)."""
    entries = matrix.sorted_indices().tocoo()
    return Tally(pair_keys(entries.row, entries.col), entries.data)


def matrix_of(tally: Tally, shape: tuple[int, int], dtype: type = np.int32) -> sparse.csr_matrix:
    """Undoes `tally_of`."""
    ends = np.searchsorted(tally.keys, pair_keys(np.arange(shape[0] + 1), 0))
    return sparse.csr_matrix((tally.values, tally.keys.astype(np.int32), ends), shape, dtype)


@dataclass(frozen=True)
class CompactCounts:
    """Holds a matrix of counts in a third of a `Tally`'s bytes, for a block that every shard fetches."""

    starts: Array  # [row + 1]
    columns: Array  # [entry], as is the next; both have the narrowest type that holds them
    counts: Array

    @classmethod
    def of(cls, matrix: sparse.csr_matrix) -> "CompactCounts":
        matrix = matrix.sorted_indices()
        columns, counts = (
            each.astype(np.min_scalar_type(each.max(initial=0))) for each in (matrix.indices, matrix.data)
        )
        return cls(matrix.indptr.astype(np.int64), columns, counts)

    def matrix(self, width: int) -> sparse.csr_matrix:
        shape = len(self.starts) - 1, width
        return sparse.csr_matrix((self.counts, self.columns.astype(np.int32), self.starts), shape, np.int32)

    def rows(self) -> Array:
        """Gives each entry's row."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def at(self, rows: Array, columns: Array) -> Array:
        return Tally(pair_keys(self.rows(), self.columns), self.counts).at(pair_keys(rows, columns))


def sum_rows(matrix: sparse.csr_matrix, groups: Array, count: int) -> sparse.csr_matrix:
    """Sums the rows of each group, and leaves out those of group -1."""
    rows = np.flatnonzero(groups >= 0)
    return count_pairs(groups[rows], rows, (count, len(groups))) @ matrix


def largest_places(values: Array, count: int) -> Array:
    """Gives the places of that many values, from the largest down. The first wins a tie."""
    if len(values) <= count:
        return np.argsort(-values, kind="stable")
    places = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return places[np.argsort(-values[places], kind="stable")[:count]]


def largest_in_rows(matrix: sparse.csr_matrix, count: int) -> sparse.csr_matrix:
    """Keeps that many entries of each row, which then runs from its largest down."""
    rows = [start + largest_places(matrix.data[start:end], count) for start, end in pairwise(matrix.indptr)]
    kept, ends = np.concatenate([np.zeros(0, int), *rows]), starts_of(np.diff(matrix.indptr).clip(max=count))
    return sparse.csr_matrix((matrix.data[kept], matrix.indices[kept], ends), matrix.shape)


def unit_rows(matrix: sparse.spmatrix) -> sparse.csr_matrix:
    """Scales each row to length 1, so that products of rows are cosines. An empty row stays empty."""
    rows = sparse.csr_matrix(matrix)
    squares = sparse.csr_matrix((np.square(rows.data, dtype=float), rows.indices, rows.indptr), rows.shape)
    lengths = np.sqrt(squares @ np.ones(rows.shape[1])).clip(1e-9)
    del squares
    values = rows.data / np.repeat(lengths, np.diff(rows.indptr))
    return sparse.csr_matrix((values, rows.indices.copy(), rows.indptr), rows.shape)


def largest_products(first: sparse.csr_matrix, second: sparse.csr_matrix, count: int) -> sparse.csr_matrix:
    """Multiplies each row of the first with the rows of the second, and keeps that many of its products."""
    columns, starts = second.T.tocsr(), range(0, max(first.shape[0], 1), _ROWS_AT_ONCE)
    blocks = [largest_in_rows(first[start : start + _ROWS_AT_ONCE] @ columns, count) for start in starts]
    return sparse.vstack(blocks, "csr")


def paired_products(first: sparse.csr_matrix, second: sparse.csr_matrix, rows: Array, others: Array) -> Array:
    """Multiplies each of those rows of the first with its other in the second."""
    products, is_longer = np.zeros(len(rows)), np.diff(first.indptr)[rows] >= np.diff(second.indptr)[others]
    products[is_longer] = _products_by_row(first, second, rows[is_longer], others[is_longer])
    products[~is_longer] = _products_by_row(second, first, others[~is_longer], rows[~is_longer])
    return products


def _products_by_row(
    first: sparse.csr_matrix, second: sparse.csr_matrix, rows: Array, others: Array
) -> Array:
    """Spreads each row of the first out once, so that a pair costs only the entries of its other."""
    products, spread = np.zeros(len(rows)), np.zeros(first.shape[1])
    for row, pairs in enumerate(rows_by_group(rows, first.shape[0])):
        if len(pairs):
            entries = slice(*first.indptr[row : row + 2])
            spread[first.indices[entries]] = first.data[entries]
            products[pairs] = second[others[pairs]] @ spread
            spread[first.indices[entries]] = 0
    return products
