"""Takes out of a text all that its reader would not see."""

import html
import math
import re
from collections.abc import Mapping

_BREAK = " . "
_INLINE = {"a", "abbr", "b", "bdi", "big", "cite", "code", "em", "font", "i", "ins", "mark", "nobr", "s"} | {
    "small", "span", "strong", "time", "tt", "u", "wbr",
}  # fmt: skip
_UNSEEN = {"iframe", "noscript", "script", "style", "svg", "template", "title"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# A closing tag, or one that never closes. Without any, "a<b and c>d" and List<T> are text.
_SIGN_OF_HTML = re.compile(
    r"</[a-z][a-z\d:]{0,20}>|<!--|<!doctype html|<(?:br|hr|p|li|html|body)\s{0,9}/?>"
    r"|<(?:a|br|p|div|span|img|font|meta|input) [\w-]{1,20}=",
    re.IGNORECASE,
)
_SIGN_OF_PAGE = re.compile(r"<(?:!doctype|html|head|body)\b", re.IGNORECASE)
_BARE_UNSEEN_TAG = re.compile(rf"<(?=({'|'.join(sorted(_UNSEEN))})>)", re.IGNORECASE)
_DEEPEST = 512  # the parser looks through all open elements at each tag
_SHALLOW_PIECE = re.compile(rf"(?:<[^<]*){{1,{_DEEPEST // 2}}}|[^<]+")
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{2,8};)")  # often escaped twice
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_MARKDOWN_TARGET = re.compile(r"\]\([^\s()]{1,2000}\)")
_UNMAPPED_GLYPH = re.compile(r"\(cid:\d+\)")  # from PDF extractors


def visible_text(text: str) -> str:
    for _ in range(2):  # feeds escape their HTML
        if "<" in text and _SIGN_OF_HTML.search(text):
            text = _page_text(_with_mentions_escaped(text))
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    if "(" in text:
        text = _UNMAPPED_GLYPH.sub(_BREAK, _MARKDOWN_TARGET.sub("]", text))
    return _COLOUR_CODE.sub("", text) if "\x1b" in text else text


def _with_mentions_escaped(text: str) -> str:
    """In a post, "the <title> tag" never closes, and would hide all that follows."""
    if not _BARE_UNSEEN_TAG.search(text) or _SIGN_OF_PAGE.search(text):
        return text
    lowered = text.lower()
    unclosed = {tag for tag in _UNSEEN if f"</{tag}" not in lowered}
    return _BARE_UNSEEN_TAG.sub(lambda tag: "&lt;" if tag[1].lower() in unclosed else "<", text)


def _page_text(text: str) -> str:
    try:
        return _parse(text, _DEEPEST)
    except RecursionError:
        return "".join(_parse(piece, math.inf) for piece in _SHALLOW_PIECE.findall(text))


def _parse(text: str, deepest: float) -> str:
    from lxml import etree  # late, as most text has no markup

    parser = etree.HTMLParser(target=_Page(deepest), encoding="utf-8", huge_tree=True)
    return etree.fromstring(b"<body>" + text.encode(errors="replace"), parser)


class _Page:
    """Takes the parser's events. A block ends a sentence."""

    def __init__(self, deepest: float) -> None:
        self._parts: list[str] = []
        self._room = deepest
        self._unseen_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._room -= 1
        if self._room < 0:
            raise RecursionError
        self._break_at(tag)
        hides = attributes and ("hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", "")))
        if self._unseen_depth or tag in _UNSEEN or hides:
            self._unseen_depth += 1

    def end(self, tag: str) -> None:
        self._room += 1
        self._unseen_depth = max(self._unseen_depth - 1, 0)
        self._break_at(tag)

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._parts.append(text)

    def close(self) -> str:
        return "".join(self._parts)

    def _break_at(self, tag: str) -> None:
        if tag not in _INLINE:
            self._parts.append("\n\n")
