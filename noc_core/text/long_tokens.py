"""Keeps the memory of a token pattern small, which would otherwise grow steeply with a token's joins."""

import regex

_KEPT_JOINS, _DROPPED_AT_ONCE = 60, 5000


class Shortener:
    """Cuts the middle out of a token with very many joins. What is left is still too long for a word."""

    def __init__(self, join: str) -> None:
        piece = rf"(?: [\p{{L}}\p{{Nd}}] [\p{{L}}\p{{M}}\p{{Nd}}]*+ (?: {join} ) )"
        self._pattern = regex.compile(
            rf"(?<! [\p{{L}}\p{{M}}\p{{Nd}}] ) ({piece}{{{_KEPT_JOINS}}}) {piece}{{1,{_DROPPED_AT_ONCE}}}+",
            regex.VERBOSE,
        )

    def shorten(self, chunk: str) -> str:
        changes = 1
        while changes and len(chunk) > _DROPPED_AT_ONCE:
            chunk, changes = self._pattern.subn(r"\1", chunk)
        return chunk
