"""Records where each word stands in a batch of documents, and what stands around it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from cython_ext.keys import group_keys
from noc_core.arrays import Array, starts_of
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.inference.batches import DocumentBatch
from noc_core.text.forms import CONNECTOR, role_of
from noc_core.text.spelling import Speller
from noc_core.text.surface import MOST_CONNECTORS

# A token's marks are these three bits, and above them a code for what parts it from the token before:
# 0 for nothing, 1 for what no phrase crosses, or else a hash of the connectors.
CONTINUES, NEGATED, DENIED = 1, 2, 4
GAP_SHIFT = 3
BROKEN = 1


class Hits(NamedTuple):
    """Lists the tokens of one word, in order."""

    tokens: Array
    marks: Array
    documents: Array


@dataclass(frozen=True)
class Postings:
    """A query reads only its own words' tokens and marks, so those may stay in a file."""

    token_starts: Array  # [document + 1]
    words: Array  # those that occur, sorted
    starts: Array  # [word that occurs + 1]: its first posting
    tokens: Array  # [posting], as are the marks
    marks: Array

    @classmethod
    def of(cls, documents: EncodedDocuments, marks: Array | None = None) -> "Postings":
        """Without marks, only the runs are known."""
        marks = (documents.places() > 0).astype(np.uint32) if marks is None else marks
        tokens = np.argsort(documents.words, kind="stable").astype(np.int32)
        words, groups = group_keys(documents.words.astype(np.int64))
        starts = starts_of(np.bincount(groups)).astype(np.int32)
        return cls(documents.token_starts(), words.astype(np.int32), starts, tokens, marks[tokens])

    def hits(self, word: int) -> Hits:
        first, end = self.starts.take(self.words.searchsorted(np.array([word, word + 1], np.int32)))
        tokens = self.tokens[first:end]
        return Hits(tokens, self.marks[first:end], self.token_starts[:].searchsorted(tokens, "right") - 1)


def mark_tokens(batch: DocumentBatch, speller: Speller) -> Array:
    tokens = batch.tokens
    hashes = np.zeros(len(batch.forms), np.uint32)
    for number, form in enumerate(batch.forms):
        if role_of(form) & CONNECTOR:
            hashes[number] = xxh32_intdigest(speller.key(form).encode())
    gaps = np.zeros(len(tokens.words), np.uint32)
    for back in range(1, MOST_CONNECTORS + 1):
        wide = np.flatnonzero(tokens.gaps >= back)
        connectors = tokens.surface.forms[tokens.places[wide] - back]
        gaps[wide] = gaps[wide] * np.uint32(0x9E3779B1) + hashes[connectors]
    gaps = np.select([tokens.gaps < 0, tokens.gaps > 0], [np.uint32(BROKEN), gaps | 2], np.uint32(0))
    marks = gaps << GAP_SHIFT
    marks[batch.encoded.places() > 0] |= CONTINUES
    marks[tokens.negations >= 0] |= NEGATED
    marks[tokens.denied] |= DENIED
    return marks


def following(hits: Hits, earlier: Array, allowed: Array) -> Array:
    """Marks each hit that is allowed and comes right after one of the earlier tokens, which are sorted."""
    places = earlier.searchsorted(hits.tokens - 1)
    return allowed & (np.append(earlier, [-2])[places] == hits.tokens - 1)
