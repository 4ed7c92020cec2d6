"""Keeps the documents that `--where` asks for."""

from collections.abc import Iterable, Iterator

from noc_core.breakdown.column import one_spelling
from noc_core.errors import InputError
from noc_core.reading.documents import Document

EXAMPLES = 5  # of a column's values, in a message

Conditions = dict[str, list[str]]  # the values that each column may have


def read_conditions(texts: Iterable[str]) -> Conditions:
    conditions: Conditions = {}
    for text in texts:
        column, sign, value = text.partition("=")
        if not (column.strip() and sign):
            raise InputError(f"--where {text!r} is not of the form COLUMN=VALUE, as in --where rating=1.")
        conditions.setdefault(column.strip(), []).append(one_spelling(value.strip()))
    return conditions


def matching(documents: Iterable[Document], conditions: Conditions) -> Iterator[Document]:
    """A value that no document has is refused, since a slip of the pen would give a wrong count."""
    unmet = {column: set(wanted) for column, wanted in conditions.items()}
    examples, kept = {column: set[str]() for column in conditions}, 0
    for document in documents:
        values = {column: one_spelling(document.columns[column].strip()) for column in conditions}
        for column, value in values.items():
            unmet[column].discard(value)
            if len(examples[column]) < EXAMPLES:
                examples[column].add(value[:40])
        if all(value in conditions[column] for column, value in values.items()):
            kept += 1
            yield document
    for column, missing in unmet.items():
        if missing:
            raise InputError(
                f"No document has {min(missing)!r} in {column!r}. Give --where a whole value, in its own "
                f"case. Some are {', '.join(map(repr, sorted(examples[column])))}."
            )
    if conditions and not kept:
        raise InputError("No document meets all of --where. Leave a condition out.")
