"""Text to runs of adjacent words.

A model is only valid with the tokeniser that it was trained with, so these rules (docs/input.md) are part of
the model format.
"""

import html
import re
import unicodedata
from collections.abc import Collection

import regex

from noc_core.corpus.documents import Document

MAX_WORD_CHARACTERS = 50

_BREAK = "\n"
_CACHED_CHUNKS = 200_000
_CACHED_CHUNK_CHARACTERS = 100

# Known tags only, and attributes only with values, so that "a<b and c>d" and List<T> stay text.
_ATTRIBUTES = r"""(?:\s{1,9}[\w:-]{1,40}=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_INLINE_TAG = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|code|small){_ATTRIBUTES}", re.IGNORECASE)
_BLOCK_TAG = re.compile(
    rf"</?(?:br|p|div|hr|h[1-6]|[ou]l|li|table|t[dhr]|img|pre|blockquote|su[bp]|html|body){_ATTRIBUTES}",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")  # often escaped twice
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
_WRAPPED_HYPHEN = re.compile(r"-(?<=\w-)[ \t]*\n[ \t]*(?=\w)")
# The zero-width non-joiner is part of Persian spelling, and the zero-width space parts words.
_INVISIBLE = regex.compile(r"[^\P{Default_Ignorable_Code_Point}\u200b\u200c]")
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{Nd}]+")
_PLAIN_FORMS = str.maketrans({"’": "'", "ʼ": "'", "´": "'", "‐": "-", "‑": "-", "\u200b": " "})
_TOKEN = regex.compile(
    r"""
      (?: [a-z]{2,10}:// | www\. ) [!-~\p{Latin}]+                   # URL
    | [a-z0-9][a-z0-9_.+-]{0,63} @ [a-z0-9-]++ \. [a-z0-9.-]+        # e-mail address
    | (?P<word>
          \p{Ll} (?: \.\p{Ll} ){1,5} (?! [\p{L}\p{M}\p{Nd}] )        # u.s
        | [\p{L}\p{Nd}] [\p{L}\p{M}\p{Nd}]*+
          (?: (?: ['·״\u200c-] | _++ | (?<=\d)[.,](?=\d) ) [\p{L}\p{Nd}] [\p{L}\p{M}\p{Nd}]*+ )*+
          (?: (?: \+\+ | \# ) (?!\w) )?                              # c++, c#
      )
    | \S
    """,
    regex.VERBOSE,
)
_LETTER = regex.compile(r"\p{L}")
_LATIN = regex.compile(r"\p{Latin}")
_WORD_BY_ITSELF = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]")


def normalise(text: str) -> str:
    """The form in which words are compared and shown."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_PLAIN_FORMS)
    # Letters only: on symbols, NFKC would glue the "TM" of a trade mark to its word.
    text = _LETTERS.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    # Not casefold(), which misspells Straße and Greek final sigmas. Turkish İ would keep a second dot.
    return unicodedata.normalize("NFC", text.replace("İ", "i").lower())


def _without_markup(text: str) -> str:
    """Exports from the web and from logs would otherwise make top words of `br`, `quot` and `0m`."""
    if "<" in text:
        text = _BLOCK_TAG.sub(" . ", _INLINE_TAG.sub("", text))
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    return _COLOUR_CODE.sub("", text)


class Tokeniser:
    def __init__(self, stop_words: Collection[str]) -> None:
        self._chunks = _Chunks(frozenset(map(normalise, stop_words)))

    def runs(self, document: Document) -> list[list[str]]:
        if document.runs is not None:
            return [run for run in document.runs if run]
        return self.split(document.text or "")

    def split(self, text: str) -> list[list[str]]:
        text = _without_markup(text)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        text = text.replace("\u2029", "\n\n")
        if "\n" in text:
            text = _WRAPPED_HYPHEN.sub("-", _PARAGRAPH_END.sub(" . ", text))
        # No Python code runs per word: a chunk between spaces is nearly always one seen before.
        marked = " ".join(map(self._chunks.__getitem__, text.split()))
        return list(filter(None, map(str.split, marked.split(_BREAK))))


class _Chunks(dict[str, str]):
    """From text without spaces to its words, with _BREAK for all that ends a run. Filled on demand."""

    def __init__(self, stop_words: frozenset[str]) -> None:
        self._stop_words = stop_words

    def __missing__(self, chunk: str) -> str:
        marked = " ".join([self._mark(word) if word else _BREAK for word in _TOKEN.findall(normalise(chunk))])
        if len(chunk) <= _CACHED_CHUNK_CHARACTERS:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = marked
        return marked

    def _mark(self, word: str) -> str:
        stop_words = self._stop_words
        if word in stop_words or len(word) > MAX_WORD_CHARACTERS:
            return _BREAK
        if len(word) == 1:
            return word if _WORD_BY_ITSELF.match(word) else _BREAK
        if word.isalpha():
            return word
        # In other scripts an apostrophe is a letter, not a joint between two words.
        if "'" in word and _LATIN.search(word):
            stem, _, ending = word.rpartition("'")
            if ending in stop_words:  # nasa's
                return self._mark(stem) + _BREAK
            article, _, rest = word.partition("'")
            if article in stop_words:  # l'été
                return _BREAK + self._mark(rest)
        if not _LETTER.search(word) or stop_words.issuperset(word.split("-")):
            return _BREAK
        return word
