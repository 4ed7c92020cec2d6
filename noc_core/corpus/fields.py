"""Finding the text, id and labels among the named fields of a record."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from noc_core.corpus.documents import ReadOptions
from noc_core.errors import InputError

LABEL_FIELD = "label"
SUBLABEL_FIELD = "sublabel"


class Columns(NamedTuple):
    """Positions in a row."""

    text: int
    id: int | None
    label: int | None
    sublabel: int | None


@lru_cache(1024)  # every JSON line asks again
def plain_name(name: str) -> str:
    return name.strip().casefold()


def find_field(names: Sequence[str], wanted: str, place: str) -> int | None:
    """The position of a field. Its exact name wins; failing that, case and padding are ignored."""
    found = [position for position, name in enumerate(names) if name == wanted] or [
        position for position, name in enumerate(names) if plain_name(name) == plain_name(wanted)
    ]
    if len(found) > 1:
        raise InputError(f"{place}: {len(found)} fields are named {wanted!r}. Rename all but one.")
    return found[0] if found else None


def find_id_field(names: Sequence[str], options: ReadOptions, place: str) -> int | None:
    """The default id field may be absent; one that the user named may not."""
    position = find_field(names, options.id_field, place)
    if position is None and options.id_field != ReadOptions.id_field:
        raise missing_field(names, options.id_field, "--id-field", place)
    return position


def find_labels(names: Sequence[str], place: str) -> tuple[int | None, int | None]:
    """The positions of the label and the sublabel."""
    return find_field(names, LABEL_FIELD, place), find_field(names, SUBLABEL_FIELD, place)


def find_columns(names: Sequence[str], options: ReadOptions, place: str) -> Columns:
    text = find_field(names, options.text_field, place)
    if text is None:
        raise missing_field(names, options.text_field, "--text-field", place)
    return Columns(text, find_id_field(names, options, place), *find_labels(names, place))


def missing_field(names: Iterable[str], wanted: str, option: str, place: str) -> InputError:
    shown = [repr(name[:40]) for name in names if name.strip()]
    listing = ", ".join(shown[:20]) + (", ..." if len(shown) > 20 else "")
    return InputError(
        f"{place}: no field is named {wanted!r} (found: {listing or 'none'}). "
        f"Name the right one with {option}."
    )
