"""Sparse matrices of counts. Apart from `arrays`, since SciPy is slow to import."""

from typing import Any

import numpy as np
from scipy import sparse

from cython_ext.keys import count_in_rows
from noc_core.arrays import Array, Tally, pair_keys


def product(first: Array | sparse.spmatrix, second: Array | sparse.spmatrix) -> Any:
    """The matrix product. It avoids BLAS, whose order of sums depends on the processor."""
    if sparse.issparse(first) or sparse.issparse(second):
        return first @ second
    return (sparse.csr_matrix(first) @ second).reshape(first.shape[:-1] + second.shape[1:])[()]


def count_pairs(
    rows: Array, columns: Array, shape: tuple[int, int], counts: Array | None = None
) -> sparse.csr_matrix:
    counts = np.ones(len(rows), np.int32) if counts is None else counts
    return sparse.csr_matrix((counts, (rows, columns)), shape, np.int32)


def count_by_row(columns: Array, starts: Array, width: int) -> sparse.csr_matrix:
    """Quicker than `count_pairs`, for columns that come row by row."""
    counted = count_in_rows(np.ascontiguousarray(columns, np.int32), starts, width)
    return sparse.csr_matrix(counted, (len(starts) - 1, width))


def with_columns(matrix: sparse.csr_matrix, new_numbers: Array, width: int) -> sparse.csr_matrix:
    """Renumbers the columns, and drops those that get -1."""
    columns = new_numbers.astype(np.int32)[matrix.indices]
    kept = columns >= 0
    ends = matrix.indptr - np.searchsorted(np.flatnonzero(~kept), matrix.indptr)
    return sparse.csr_matrix((matrix.data[kept], columns[kept], ends), (matrix.shape[0], width))


def largest_columns(matrix: sparse.spmatrix) -> Array:
    """[row]: where its largest entry is, or -1. Of equal ones, the first."""
    rows, columns = matrix.tocsr(), np.full(matrix.shape[0], -1)
    lengths = np.diff(rows.indptr)
    if rows.nnz:
        starts = rows.indptr[:-1][lengths > 0]
        is_largest = rows.data == np.repeat(np.maximum.reduceat(rows.data, starts), lengths[lengths > 0])
        columns[lengths > 0] = np.minimum.reduceat(np.where(is_largest, rows.indices, rows.shape[1]), starts)
    return columns


def tally_of(matrix: sparse.csr_matrix) -> Tally:
    """(row, column) -> entry."""
    entries = matrix.sorted_indices().tocoo()
    return Tally(pair_keys(entries.row, entries.col), entries.data)


def matrix_of(tally: Tally, shape: tuple[int, int]) -> sparse.csr_matrix:
    """The reverse of `tally_of`."""
    ends = np.searchsorted(tally.keys, pair_keys(np.arange(shape[0] + 1), 0))
    return sparse.csr_matrix((tally.values, tally.keys.astype(np.int32), ends), shape, np.int32)


def sum_rows(matrix: sparse.csr_matrix, groups: Array, count: int) -> sparse.csr_matrix:
    """[group, column], without the rows of group -1."""
    rows = np.flatnonzero(groups >= 0)
    return count_pairs(groups[rows], rows, (count, len(groups))) @ matrix


def cosines_of(first: sparse.csr_matrix, second: sparse.csr_matrix) -> Array:
    """[row of the first, row of the second]; 0 for an empty row."""
    lengths = [
        np.sqrt(np.asarray(each.astype(float).multiply(each).sum(axis=1))).clip(1e-9)
        for each in (first, second)
    ]
    return (first.astype(float) @ second.T).toarray() / lengths[0] / lengths[1].T
