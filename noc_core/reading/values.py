"""Turns the values of typed cells and fields into text."""

import json
import math
import re
from collections.abc import Sequence
from datetime import date, time

# JSON and workbooks can spell half a surrogate pair, which no output could encode.
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_text(value: object) -> str:
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeError:  # such as a UUID
            return value.hex()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}"
    if isinstance(value, date | time):
        # Spreadsheets and pandas keep a day as its midnight.
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, bool | list | dict):
        return encodable(json.dumps(value, ensure_ascii=False, default=as_text))
    return str(value)


def encodable(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def join_texts(texts: Sequence[str]) -> str:
    """Parts the texts by blank lines, which no phrase crosses."""
    return "\n\n".join(filter(None, texts))
