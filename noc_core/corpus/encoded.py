"""Holds documents as flat arrays of word ids."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from cython_ext.sweep import LONGEST_RUN
from noc_core.arrays import Array, ranges, starts_of


@dataclass(frozen=True)
class EncodedDocuments:
    words: Array  # [token]
    run_starts: Array  # [run + 1], in tokens
    document_starts: Array  # [document + 1], in runs

    @classmethod
    def of(
        cls, documents: Iterable[Sequence[Sequence[str]]], word_id: Callable[[str], int]
    ) -> "EncodedDocuments":
        words: list[str] = []
        run_lengths: list[int] = []
        run_counts = []
        for runs in documents:
            run_counts.append(len(runs))
            run_lengths += map(len, runs)
            words += chain.from_iterable(runs)
        return cls(np.fromiter(map(word_id, words), np.int32), starts_of(run_lengths), starts_of(run_counts))

    @classmethod
    def concatenate(cls, parts: Sequence["EncodedDocuments"]) -> "EncodedDocuments":
        return cls(
            np.concatenate([part.words for part in parts]),
            starts_of(np.concatenate([np.diff(part.run_starts) for part in parts])),
            starts_of(np.concatenate([np.diff(part.document_starts) for part in parts])),
        )

    def __len__(self) -> int:
        return len(self.document_starts) - 1

    def token_starts(self) -> Array:
        """Gives each document's first token, and then the number of tokens."""
        return self.run_starts[self.document_starts]

    def document_of_token(self) -> Array:
        return np.repeat(np.arange(len(self)), np.diff(self.token_starts()))

    def places(self) -> Array:
        """Gives each token's place in its run."""
        return np.arange(len(self.words)) - np.repeat(self.run_starts[:-1], np.diff(self.run_starts))

    def later_tokens(self) -> Array:
        """Lists the tokens that follow another in their run."""
        later = np.ones(len(self.words) + 1, bool)
        later[self.run_starts] = False
        return np.flatnonzero(later)

    def select(self, documents: Array) -> "EncodedDocuments":
        run_counts = np.diff(self.document_starts)[documents]
        runs = ranges(self.document_starts[documents], run_counts)
        lengths = np.diff(self.run_starts)[runs]
        return EncodedDocuments(
            self.words[ranges(self.run_starts[runs], lengths)], starts_of(lengths), starts_of(run_counts)
        )

    def translate(self, new_ids: Array) -> "EncodedDocuments":
        """Renumbers the words. One whose new id is -1 is dropped, and ends its run."""
        words = new_ids[self.words].astype(np.int32)
        kept = words >= 0
        return self._regroup(words, kept, (self.places() == 0) | np.roll(~kept, 1))

    def cut_runs(self, longest: int = LONGEST_RUN) -> "EncodedDocuments":
        return self._regroup(self.words, np.ones(len(self.words), bool), self.places() % longest == 0)

    def cut_documents(self, length: int) -> "EncodedDocuments":
        """Cuts each document between runs into new, even ones of about `length` tokens."""
        starts = self.token_starts()
        sizes = np.diff(starts)
        parts = ((sizes + length // 2) // length).clip(1)
        owners, places = np.repeat(np.arange(len(sizes)), parts), ranges(np.zeros_like(parts), parts)
        cuts = np.searchsorted(self.run_starts, starts[owners] + sizes[owners] * places // parts[owners])
        return replace(self, document_starts=np.unique(np.append(cuts, self.document_starts[-1])))

    def _regroup(self, words: Array, kept: Array, begins: Array) -> "EncodedDocuments":
        runs_before = starts_of(begins & kept)
        run_starts = np.append(np.flatnonzero(begins[kept]), kept.sum())
        return EncodedDocuments(words[kept], run_starts, runs_before[self.token_starts()])
