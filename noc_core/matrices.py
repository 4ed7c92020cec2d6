"""Works on sparse matrices of counts. It is kept apart from `arrays`, since SciPy is slow to import."""

from typing import Any

import numpy as np
from scipy import sparse

from cython_ext.keys import count_in_rows
from noc_core.arrays import Array, Tally, pair_keys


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


def sum_rows(matrix: sparse.csr_matrix, groups: Array, count: int) -> sparse.csr_matrix:
    """Sums the rows of each group, and leaves out those of group -1."""
    rows = np.flatnonzero(groups >= 0)
    return count_pairs(groups[rows], rows, (count, len(groups))) @ matrix


def cosines_of(first: sparse.csr_matrix, second: sparse.csr_matrix) -> Array:
    """Compares each row of the first with each row of the second. An empty row gets 0."""
    lengths = [
        np.sqrt(np.asarray(each.astype(float).multiply(each).sum(axis=1))).clip(1e-9)
        for each in (first, second)
    ]
    return (first.astype(float) @ second.T).toarray() / lengths[0] / lengths[1].T
