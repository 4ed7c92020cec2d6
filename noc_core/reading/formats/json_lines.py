"""Reads JSON Lines, which has an object on each line."""

import json
from collections.abc import Iterator, Sequence

from noc_core.errors import InputError
from noc_core.reading.documents import Document, ReadOptions
from noc_core.reading.formats.json_records import DECODER, JsonObject, record_documents
from noc_core.reading.input_file import InputFile
from noc_core.reading.lines import lines_of


def read_json_lines(file: InputFile, options: ReadOptions, columns: Sequence[str]) -> Iterator[Document]:
    numbered = enumerate(lines_of(file, options.encoding), 1)
    lines = ((f"{file.name}:{number}", line) for number, line in numbered if line.strip())
    records = ((place, _parse(line, place)) for place, line in lines)
    return record_documents(records, options, columns, file.partition)


def _parse(line: str, place: str) -> JsonObject:
    remedy = 'Each line must be one whole object, such as {"text": "..."}; mend or remove this one.'
    if line.lstrip().startswith("["):
        remedy += " If the file is one array, end its name in .json."
    try:
        record = DECODER.decode(line.rstrip())
    except json.JSONDecodeError as error:
        raise InputError(f"{place}: broken JSON ({error.msg}: column {error.colno}). {remedy}") from None
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply. {remedy}") from None
    if not isinstance(record, dict):
        raise InputError(f"{place}: the line is not a JSON object. {remedy}")
    return record
