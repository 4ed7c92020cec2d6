"""Reads the user's own vectors."""

import numpy as np

from noc_core.arrays import Array
from noc_core.errors import InputError
from noc_core.reading.documents import Document

MOST_DIMENSIONS = 4096
_SEPARATORS = str.maketrans('[],"', "    ")


def parse_vector(cell: str, place: str, field: str) -> Array:
    """Takes a list of numbers, as any reader gives a column's value."""
    if not cell:
        raise InputError(
            f"{place}: the vector is missing from {field!r}. Check --embedding-field, or embed this document."
        )
    numbers = cell.translate(_SEPARATORS).split()
    return checked_vector([numbers] if cell.count("[") > 1 else numbers, place)


def checked_vector(numbers: object, place: str) -> Array:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(numbers, float).astype(np.float32)
    except (TypeError, ValueError):
        vector = np.array([np.nan])
    if not vector.size:
        fault = "is missing"
    elif not np.isfinite(vector).all():
        fault = "holds NaN, or something else that is no finite number"
    elif vector.ndim != 1 or not 1 < len(vector) <= MOST_DIMENSIONS:
        fault = f"is no list of 2 to {MOST_DIMENSIONS:,} numbers"
    elif not vector.any():
        fault = "is all zero"
    else:
        return vector
    raise InputError(f"{place}: the vector {fault}. Embed this document again, or leave it out.")


def check_dimensions(document: Document, dimensions: int) -> None:
    if document.vector is not None and len(document.vector) != dimensions:
        raise wrong_dimensions(document.place, len(document.vector), dimensions)


def wrong_dimensions(place: str, found: int, wanted: int) -> InputError:
    return InputError(
        f"{place}: the vector has {found:,} numbers, where the others have {wanted:,}. "
        "All must come from one embedder."
    )
