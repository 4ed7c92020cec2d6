"""Where a document's tokens stand in the text that its reader sees."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from noc_core.inference.batches import DocumentBatch
from noc_core.inference.tagging import Tags
from noc_core.phrases.finder import PhraseFinder
from noc_core.phrases.phrasebook import Phrasebook
from noc_core.reading.documents import Document
from noc_core.text.forms import NEGATION, text_of
from noc_core.text.markup import visible_text

_LINK = re.compile(r"(?:https?://|www\.)[!-~]+")  # its words are not the text's

Span = tuple[int, int]  # in characters


class Mark(NamedTuple):
    start: int
    end: int
    topic: int
    joined: bool  # to the mark before, by a phrase or a negation


class Marker:
    """Marks the texts of one batch of documents."""

    def __init__(self, book: Phrasebook, batch: DocumentBatch, tags: Tags) -> None:
        self._batch, self._topics, self._starts = batch, tags.topics, batch.encoded.token_starts()
        self._finder = PhraseFinder(book, batch.tokens, batch.forms, tags.topics, tags.links)
        self._letters = ["".join(map(_letters, text_of(form))) for form in batch.forms]

    def mark(self, document: int) -> tuple[str, list[Mark]]:
        """A mark takes in its negation, or it would say the opposite of the text."""
        tokens, text = self._batch.tokens, _readable(self._batch.documents[document])
        origin, last = tokens.surface.starts[document : document + 2].tolist()
        first, end = self._starts[document : document + 2].tolist()
        spans = list(_locate(text, [self._letters[form] for form in tokens.surface.forms[origin:last]]))
        negating = np.flatnonzero(tokens.surface.roles[origin:last] & NEGATION)
        in_phrase = {
            token for use in self._finder.find(first, end) for token in range(use.first + 1, use.last + 1)
        }
        columns = (tokens.places, self._topics, tokens.negations, tokens.denied)
        marks: list[Mark] = []
        previous_negation = -1
        for token, (place, topic, negation, denied) in enumerate(
            zip(*(column[first:end].tolist() for column in columns), strict=True), first
        ):
            if not (span := spans[place - origin]):
                continue
            (start, stop), joined = span, token in in_phrase or 0 <= negation == previous_negation
            if negation >= 0 and not joined:
                start = (spans[negation - origin] or span)[0]
            if denied:
                stop = (spans[negating[np.searchsorted(negating, place - origin, "right")]] or span)[1]
            start = max(start, marks[-1].end if marks else 0)
            marks.append(Mark(start, max(start, stop), topic, joined and bool(marks)))
            previous_negation = negation
        return text, marks


def _readable(document: Document) -> str:
    if document.runs is None:
        text = visible_text(document.text or "")
    else:
        text = document.text or " · ".join(map(" ".join, document.runs))
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


@cache
def _letters(character: str) -> str:
    """Keeps what is left of a character in every spelling that a scanner may give it."""
    if not (character.isalnum() or unicodedata.category(character).startswith("M")):
        return ""
    return re.sub("[\u0300-\u036fʼ]", "", unicodedata.normalize("NFKD", character).casefold())


def _locate(text: str, forms: Sequence[str]) -> Iterator[Span | None]:
    """Finds the forms' letters among the text's, in order."""
    pieces = list(map(_letters, _LINK.sub(lambda link: " " * len(link[0]), text)))
    letters, cursor = "".join(pieces), 0
    characters = np.repeat(np.arange(len(text)), list(map(len, pieces))).tolist()
    for form in forms:
        found = letters.find(form, cursor) if form else -1
        while found > cursor and characters[found] - characters[found - 1] <= 1:  # inside another word
            found = letters.find(form, found + 1)
        if found < 0:
            yield None
        else:
            cursor = found + len(form)
            yield characters[found], characters[cursor - 1] + 1
