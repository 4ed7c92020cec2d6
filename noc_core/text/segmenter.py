"""Finds the words in scripts without spaces, by ICU's dictionaries."""

import regex

from noc_core.errors import InputError

LANGUAGES = {"ja", "th", "zh"}
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def segment(text: str) -> list[str]:
    try:
        from icu4py.breakers import WordBreaker
    except ImportError:
        raise InputError(
            "Cutting Chinese, Japanese or Thai into words needs the `segment` extra, on Python 3.11 or "
            "later: pip install '.[segment]'"
        ) from None
    # NFKC has taken the Thai vowel AM apart, and the dictionary has it whole.
    return list(WordBreaker(text.replace("\u0e4d\u0e32", "\u0e33"), "und"))
