"""Picks the few sentences of a document that are worth showing."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from noc_core.arrays import Array
from noc_core.inference.batches import DocumentBatch, KnownWords, document_batches
from noc_core.reading.documents import Document
from noc_core.text.markup import visible_text

EXCERPT_CHARACTERS = 240
_SENTENCE_END = re.compile(r"[.!?؟।·]['\"’”)]*\s|[。！？]\s?")
_OPEN_PARAGRAPH_END = re.compile(r"(?<![.!?؟।。！？])\n")  # a heading would run into the next sentence


def text_to_show(document: Document) -> str:
    """Gives what a reader would see, with a line for each paragraph."""
    if document.runs is None:
        text = visible_text(document.text or "")
    else:
        text = document.text or " · ".join(map(" ".join, document.runs))
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n[^\S\n]*\n", text))
    return "\n".join(filter(None, paragraphs))


def best_excerpts(
    known: KnownWords, texts: Sequence[str], merits: Callable[[DocumentBatch, Array], Array]
) -> list[str]:
    """`merits` scores a batch of excerpts, given the number of each one's text. The first wins a tie."""
    best = [(-np.inf, "")] * len(texts)
    candidates = (Document(str(number), each) for number, text in enumerate(texts) for each in excerpts(text))
    for batch in document_batches(known, candidates, texts=True):
        owners = [int(each.id) for each in batch.documents]
        for owner, each, merit in zip(owners, batch.documents, merits(batch, np.array(owners)), strict=True):
            if merit > best[owner][0]:
                best[owner] = merit, each.text or ""
    return [excerpt for _, excerpt in best]


def excerpts(text: str) -> Iterator[str]:
    return chain.from_iterable(map(_sentences, _OPEN_PARAGRAPH_END.split(text)))


def _sentences(text: str) -> Iterator[str]:
    """Yields the whole sentences that fit, from each one on. A longer one comes in pieces that overlap."""
    ends = sorted({*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)})
    for start, end in pairwise([0, *ends]):
        if end - start > EXCERPT_CHARACTERS:
            yield from _pieces(text[start:end].strip())
            continue
        last = ends[bisect_right(ends, start + EXCERPT_CHARACTERS) - 1]
        yield text[start:last].replace("\n", " ").strip(" ·")
        if last == len(text):  # all later ones lie within this one
            return


def _pieces(sentence: str) -> Iterator[str]:
    def after_a_space(place: int) -> int:
        """Looks back a little way, since some scripts have no spaces."""
        return sentence.rfind(" ", place - EXCERPT_CHARACTERS // 4, place) + 1 or place

    start, opening = 0, ""
    while start + EXCERPT_CHARACTERS < len(sentence):
        yield f"{opening}{sentence[start : after_a_space(start + EXCERPT_CHARACTERS)].rstrip()} …"
        start, opening = after_a_space(start + EXCERPT_CHARACTERS // 2), "… "
    yield opening + sentence[start:]
