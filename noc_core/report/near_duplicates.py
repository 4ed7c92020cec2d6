"""Tells near-copies, by the pairs of adjacent words that they share."""

import zlib
from collections import Counter, defaultdict, deque

import numpy as np

from noc_core.arrays import Array
from noc_core.inference.batches import DocumentBatch
from noc_core.text.forms import NEGATION, text_of

SHARED = 0.7  # of the pairs
LONG = 40  # pairs: so long a text is also a copy of one that contains it, and one "not" does not change it
KEYS = 12  # a text is filed under its smallest hashes, most of which a near-copy has too
FILED = 16  # texts under one key; a key with more is merely a common pair
COMPARED = 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class NearDuplicates:
    def __init__(self) -> None:
        self._texts: list[tuple[Array, int]] = []
        self._filed: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=FILED))

    def __len__(self) -> int:
        return len(self._texts)

    def start(self, batch: DocumentBatch) -> None:
        self._surface = batch.tokens.surface
        words = (text_of(form).casefold().encode(errors="replace") for form in batch.forms)
        self._hashes = np.fromiter(map(zlib.crc32, words), np.uint64)

    def number(self, document: int) -> int:
        """Numbers the text that this document of the batch copies. A new text gets the next number."""
        places = slice(*self._surface.starts[document : document + 2])
        roles = self._surface.roles[places]
        words = np.pad(self._hashes[self._surface.forms[places][roles > 0]], 1)
        pairs = np.unique((words[:-1] << np.uint64(32) | words[1:]) * _MIXER)
        keys, negations = pairs[:KEYS].tolist(), int(np.count_nonzero(roles & NEGATION))
        for number, _ in Counter(number for key in keys for number in self._filed[key]).most_common(COMPARED):
            others, other_negations = self._texts[number]
            shared = len(np.intersect1d(pairs, others, assume_unique=True))
            fewer, more = sorted((len(pairs), len(others)))
            if fewer >= LONG and shared >= SHARED * fewer:
                return number
            if shared >= SHARED * more and negations == other_negations:
                return number
        for key in keys if roles.any() else ():  # texts without words may differ in all else
            self._filed[key].append(len(self))
        self._texts.append((pairs, negations))
        return len(self) - 1
