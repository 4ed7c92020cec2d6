"""JSON Lines: an object a line."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from noc_core.corpus.documents import Document, ReadOptions
from noc_core.corpus.fields import find_field, find_id_field, find_labels, missing_field
from noc_core.corpus.lines import read_lines
from noc_core.errors import InputError

RUNS_FIELD = "tokens"

# Numbers stay as written, so that the id 1.10 is not 1.1. pandas writes a missing value as NaN.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
# JSON can spell half a surrogate pair, which no output could encode.
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_IN_WORDS = re.compile("[\0-\x1f\ud800-\udfff]")


def read_json_lines(path: str, options: ReadOptions) -> Iterator[Document]:
    for number, line in enumerate(read_lines(path, options.encoding), 1):
        if line.strip():
            place = f"{path}:{number}"
            yield _document(_parse(line, place), options, place)


def _parse(line: str, place: str) -> dict[str, Any]:
    remedy = 'Each line must be one whole object, such as {"text": "..."}; mend or remove this one.'
    if line.lstrip().startswith("["):
        remedy += " To turn a file that is one array into JSON Lines, use: jq -c '.[]'"
    try:
        record = _DECODER.decode(line.rstrip())
    except json.JSONDecodeError as error:
        raise InputError(f"{place}: broken JSON ({error.msg}: column {error.colno}). {remedy}") from None
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply. {remedy}") from None
    if not isinstance(record, dict):
        raise InputError(f"{place}: the line is not a JSON object. {remedy}")
    return record


def _document(record: dict[str, Any], options: ReadOptions, place: str) -> Document:
    names, values = list(record), list(record.values())

    def string_at(position: int | None, option: str) -> str:
        if position is None or values[position] is None:
            return ""
        if not isinstance(values[position], str):
            raise InputError(
                f"{place}: the field {names[position]!r} is not a string. "
                f"Make it one, or name another field with {option}."
            )
        return _encodable(values[position])

    text_position = find_field(names, options.text_field, place)
    text = None if text_position is None else string_at(text_position, "--text-field")
    tokens = record.get(RUNS_FIELD)
    # Beside a text, "tokens" is often another program's count or word list.
    use_tokens = tokens is not None and (
        text is None or (options.text_field == ReadOptions.text_field and _is_nested_list(tokens))
    )
    if text is None and not use_tokens:
        raise missing_field(names, options.text_field, "--text-field", place)

    label, sublabel = (None if at is None else _label(values[at]) for at in find_labels(names, place))
    return Document(
        id=string_at(find_id_field(names, options, place), "--id-field"),
        text=text,
        runs=checked_runs(tokens, place) if use_tokens else None,
        label=label,
        sublabel=sublabel,
        place=place,
    )


def _encodable(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _label(value: object) -> str | None:
    """A label is optional, so one of no use (a list, say) is left out, not refused."""
    if isinstance(value, bool):
        return json.dumps(value)
    return (_encodable(value) or None) if isinstance(value, str) else None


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
