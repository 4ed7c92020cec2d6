"""A corpus made several times larger, whose vocabulary and n-grams go on growing."""

import gzip
import json
import re
from collections import defaultdict
from itertools import count, pairwise
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from noc_core.arrays import Array, starts_of
from scripts.measure.ours import documents_of

FILES_PER_COPY = 2
KEPT_WORDS, SWAPPED_SHARE = 300, 0.3  # the commonest are mostly stop words, which shape the runs
COMMON_WORDS, RENAMED_SHARE = 10_000, 0.25


def multiply(corpus: Path, copies: int, folder: Path) -> None:
    """The first copy is the corpus. Each other one swaps words within documents, and renames rare ones."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    texts = [
        np.array([numbers[piece] for piece in re.split(r"([A-Za-z]+)", document.text or "")], np.int32)
        for document in documents_of(corpus)
    ]
    pieces, starts = np.concatenate(texts), starts_of(list(map(len, texts)))
    spellings = np.array(list(numbers), object)
    is_word = np.array([piece.isascii() and piece.isalpha() for piece in numbers])
    ranks = np.argsort(np.argsort(-np.bincount(pieces) * is_word, kind="stable")) * is_word
    folder.mkdir(parents=True, exist_ok=True)
    for copy in range(copies):
        own_pieces, own_spellings, random = pieces, spellings.copy(), np.random.default_rng(copy)
        if copy:
            own_pieces = _swapped(pieces, starts, np.flatnonzero(ranks[pieces] > KEPT_WORDS), random)
            renamed = (ranks > COMMON_WORDS) & (random.random(len(ranks)) < RENAMED_SHARE)
            own_spellings[renamed] += "".join(ascii_lowercase[int(digit)] + "q" for digit in str(copy))
        for part in range(FILES_PER_COPY):
            with gzip.open(folder / f"{copy:03}-{part}.jsonl.gz", "wt", 1) as lines:
                for first, end in list(pairwise(starts))[part::FILES_PER_COPY]:
                    lines.write(json.dumps({"text": "".join(own_spellings[own_pieces[first:end]])}) + "\n")


def _swapped(pieces: Array, starts: Array, places: Array, random: np.random.Generator) -> Array:
    """Some of those places change words with one another, within each document."""
    places = places[random.random(len(places)) < SWAPPED_SHARE]
    order = np.argsort(np.searchsorted(starts, places, "right") + random.random(len(places)))
    swapped = pieces.copy()
    swapped[places] = pieces[places[order]]
    return swapped
