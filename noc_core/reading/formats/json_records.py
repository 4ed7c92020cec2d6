"""Turns JSON objects into documents."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from noc_core.errors import InputError
from noc_core.reading.documents import Document, ReadOptions
from noc_core.reading.fields import (
    LABEL_FIELD,
    SUBLABEL_FIELD,
    find_path,
    missing_field,
    nested_names,
    value_at,
)
from noc_core.reading.values import as_text, encodable, join_texts

RUNS_FIELD = "tokens"

# Numbers stay as written, so that the id 1.10 is not 1.1. pandas writes a missing value as NaN.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_NOT_IN_WORDS = re.compile("[\0-\x1f\ud800-\udfff]")

JsonObject = dict[str, Any]


def record_documents(
    records: Iterable[tuple[str, JsonObject]],
    options: ReadOptions,
    columns: Sequence[str],
    partition: dict[str, str],
) -> Iterator[Document]:
    """Takes each record with its place. A record may lack a field that another of the file has."""
    needed = [name for name in columns if not find_path(partition, name, "")]
    unseen = dict.fromkeys([*options.text_fields, *needed] if len(options.text_fields) > 1 else needed)
    first = None
    for place, record in records:
        first = first or (place, nested_names(record))
        if unseen:
            unseen = {name: None for name in unseen if find_path(record, name, place) is None}
        yield _document(record, options, columns, place)
    if first and unseen:
        name = next(iter(unseen))
        raise missing_field(first[1], name, "--text-field" if name in options.text_fields else None, first[0])


def _document(record: JsonObject, options: ReadOptions, columns: Sequence[str], place: str) -> Document:
    def value(name: str) -> Any:
        return value_at(record, find_path(record, name, place))

    def string(name: str, option: str) -> str | None:
        """Returns None if there is no such field."""
        if (path := find_path(record, name, place)) is None:
            return None
        if not isinstance(found := value_at(record, path), str | None):
            example = f", such as {name}.{next(iter(found)):.40}" if found and isinstance(found, dict) else ""
            raise InputError(
                f"{place}: the field {name!r} is not a string. "
                f"Make it one, or name another field with {option}{example}."
            )
        return encodable(found or "")

    texts = [text for name in options.text_fields if (text := string(name, "--text-field")) is not None]
    tokens = record.get(RUNS_FIELD)
    # Beside a text, "tokens" is often another program's count or word list.
    use_tokens = tokens is not None and (
        not texts or (options.text_fields == ReadOptions.text_fields and _is_nested_list(tokens))
    )
    if not texts and not use_tokens:
        raise _no_text(record, options, place)
    identifier = string(options.id_field, "--id-field")
    if identifier is None and options.id_field != ReadOptions.id_field:
        raise missing_field(nested_names(record), options.id_field, "--id-field", place)
    return Document(
        id=identifier or "",
        text=join_texts(texts) if texts else None,
        runs=checked_runs(tokens, place) if use_tokens else None,
        label=_label(value(LABEL_FIELD)),
        sublabel=_label(value(SUBLABEL_FIELD)),
        place=place,
        columns={name: as_text(value(name)).strip() for name in columns},
    )


def _no_text(record: JsonObject, options: ReadOptions, place: str) -> InputError:
    error = missing_field(nested_names(record), options.text_fields[0], "--text-field", place)
    for name, value in record.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return InputError(
                f"{error} If the documents are the list {name!r:.40}, save that list alone (jq can do it)."
            )
    return error


def _label(value: object) -> str | None:
    """A label is optional, so one of no use (a list, say) is left out, not refused."""
    return (as_text(value).strip() or None) if isinstance(value, str | bool) else None


def _is_nested_list(tokens: object) -> bool:
    return isinstance(tokens, list) and bool(tokens) and set(map(type, tokens)) == {list}


def checked_runs(tokens: Any, place: str) -> list[list[str]]:
    if tokens != [] and not _is_nested_list(tokens):
        raise InputError(
            f"{place}: {RUNS_FIELD!r} must be a list of runs, each a list of adjacent words, "
            'such as [["hard", "drive"], ["scsi"]].'
        )
    words = list(chain.from_iterable(tokens))
    if not _are_words(words):
        wrong = next(word for word in words if not _are_words([word]))
        raise InputError(
            f"{place}: {wrong!r:.60} in {RUNS_FIELD!r} is not a word. "
            "Give strings that are not blank and hold no tab, line break or control character."
        )
    return tokens


def _are_words(words: list[Any]) -> bool:
    try:
        return all(map(str.strip, words)) and not _NOT_IN_WORDS.search("".join(words))
    except TypeError:
        return False
