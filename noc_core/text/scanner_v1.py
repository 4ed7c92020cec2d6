"""Cuts text into forms by version 1 of the rules, for the models trained with it. Its results must stay."""

import html
import re
from collections.abc import Iterator

import regex

from noc_core.text.forms import BREAK_FORM, WORD, make_form
from noc_core.text.long_tokens import Shortener
from noc_core.text.spelling import lower_case, plain_letters
from noc_core.text.text_rules import TextRules

MAX_WORD_CHARACTERS = 50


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
_JOIN = r"['·״\u200c-] | _++ | (?<=\d)[.,](?=\d)"
_SHORTENER = Shortener(_JOIN)
_TOKEN = regex.compile(
    r"""
      (?: [a-z]{2,10}:// | www\. ) [!-~\p{Latin}]+                   # URL
    | [a-z0-9][a-z0-9_.+-]{0,63} @ [a-z0-9-]++ \. [a-z0-9.-]+        # e-mail address
    | (?P<word>
          \p{Ll} (?: \.\p{Ll} ){1,5} (?! [\p{L}\p{M}\p{Nd}] )        # u.s
        | [\p{L}\p{Nd}] [\p{L}\p{M}\p{Nd}]*+
          (?: (?: JOIN ) [\p{L}\p{Nd}] [\p{L}\p{M}\p{Nd}]*+ )*+
          (?: (?: \+\+ | \# ) (?!\w) )?                              # c++, c#
      )
    | \S
    """.replace("JOIN", _JOIN),
    regex.VERBOSE,
)
_LETTER = regex.compile(r"\p{L}")
_LATIN = regex.compile(r"\p{Latin}")
_WORD_BY_ITSELF = regex.compile(r"[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]")


def _without_markup(text: str) -> str:
    """Exports from the web and from logs would otherwise make top words of `br`, `quot` and `0m`."""
    if "<" in text:
        text = _BLOCK_TAG.sub(" . ", _INLINE_TAG.sub("", text))
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    return _COLOUR_CODE.sub("", text)


class ScannerV1:
    def __init__(self, rules: TextRules) -> None:
        self._stop_words = frozenset(lower_case(plain_letters(word)) for word in rules.stop_words)

    def chunks(self, text: str) -> list[str]:
        text = _without_markup(text).replace("\r\n", "\n").replace("\r", "\n").replace("\u2029", "\n\n")
        return _WRAPPED_HYPHEN.sub("-", _PARAGRAPH_END.sub(" . ", text)).split()

    def forms(self, chunk: str) -> Iterator[str]:
        for token in _TOKEN.findall(_SHORTENER.shorten(lower_case(plain_letters(chunk)))):
            yield from (make_form(WORD, word) if word else BREAK_FORM for word in self._words(token))

    def _words(self, word: str) -> list[str]:
        """Returns the words of a token. An empty word ends the run of words."""
        stop_words = self._stop_words
        if word in stop_words or len(word) > MAX_WORD_CHARACTERS:
            return [""]
        if len(word) == 1:
            return [word if _WORD_BY_ITSELF.match(word) else ""]
        if word.isalpha():
            return [word]
        if "'" in word and _LATIN.search(word):
            stem, _, ending = word.rpartition("'")
            if ending in stop_words:
                return [*self._words(stem), ""]
            article, _, rest = word.partition("'")
            if article in stop_words:
                return ["", *self._words(rest)]
        return [word if _LETTER.search(word) and not stop_words.issuperset(word.split("-")) else ""]
