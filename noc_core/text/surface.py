"""Keeps documents as they were written, with the connectors and punctuation that the sampler never sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noc_core.arrays import Array, ranges, starts_of
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.storage.schema import stored_as
from noc_core.text.forms import BREAK, CONNECTOR, NEGATION, WORD

MOST_CONNECTORS = 3  # between two words of a phrase


@stored_as("wording")
@dataclass(frozen=True)
class SurfaceText:
    forms: Array  # [place]: its number in a list of forms, or -1 for one too rare to be listed
    roles: Array  # [place]; each document ends in a break
    starts: Array  # [document + 1], in places

    @classmethod
    def of(cls, documents: EncodedDocuments) -> "SurfaceText":
        """Makes one from runs of words alone, with each word as its own form. No document may be empty."""
        forms = np.insert(documents.words, documents.run_starts[1:], -1)
        roles = np.where(forms < 0, BREAK, WORD).astype(np.uint8)
        return cls(forms, roles, documents.token_starts() + documents.document_starts)

    @classmethod
    def concatenate(cls, parts: Sequence["SurfaceText"]) -> "SurfaceText":
        return cls(
            np.concatenate([part.forms for part in parts]),
            np.concatenate([part.roles for part in parts]),
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        )

    def select(self, documents: Array) -> "SurfaceText":
        lengths = np.diff(self.starts)[documents]
        places = ranges(self.starts[documents], lengths)
        return SurfaceText(self.forms[places], self.roles[places], starts_of(lengths))

    def look_up(self, values: Array) -> Array:
        """Gives each place the value for its form, or -1."""
        return np.append(values, [-1]).astype(np.int32)[self.forms]

    def word_counts(self) -> Array:
        return np.diff(starts_of(self.roles & WORD)[self.starts])


class Tokens:
    """Picks out of a surface text the words that a vocabulary has, and tells what stands around each."""

    def __init__(self, surface: SurfaceText, words: Array) -> None:
        """`words` gives each word form's number in the vocabulary, or -1."""
        self.surface = surface
        numbers = surface.look_up(words)
        self.places = np.flatnonzero((numbers >= 0) & (surface.roles & WORD > 0))  # [token]
        self.words = numbers[self.places]

    def documents(self) -> EncodedDocuments:
        run_starts = np.flatnonzero(np.diff(self.places, prepend=-2) > 1)
        document_starts = np.searchsorted(self.places[run_starts], self.surface.starts)
        return EncodedDocuments(self.words, np.append(run_starts, [len(self.places)]), document_starts)

    @cached_property
    def owners(self) -> Array:
        """Gives each token's document."""
        starts = np.searchsorted(self.places, self.surface.starts)
        return np.repeat(np.arange(len(starts) - 1), np.diff(starts))

    @cached_property
    def gaps(self) -> Array:
        """Counts the connectors before each token; -1 means that no phrase could cross to it."""
        gaps = np.diff(self.places, prepend=-2) - 1
        is_connector = (self.surface.roles & CONNECTOR > 0) & (self.surface.forms >= 0)
        connectors = np.cumsum(is_connector, dtype=np.int32)[self.places]
        gaps[(np.diff(connectors, prepend=-1) != gaps) | (gaps > MOST_CONNECTORS)] = -1
        gaps[:1] = -1
        return gaps

    @cached_property
    def negations(self) -> Array:
        """Gives the place of the negation that governs each token, or -1.

        A negation reaches over the connectors after it, and then over one run of adjacent words.
        """
        roles = self.surface.roles
        negations = np.flatnonzero(roles & NEGATION)
        ends = np.flatnonzero((roles == BREAK) | ((roles & CONNECTOR > 0) & (np.roll(roles, 1) == WORD)))
        last = np.append(negations, [-1])[np.searchsorted(negations, self.places) - 1]
        reach = ends[np.searchsorted(ends, last, "right").clip(max=len(ends) - 1)]
        return np.where(self.places < reach, last, -1)

    @cached_property
    def denied(self) -> Array:
        """Marks each token that is followed by a negation that ends the clause, as in German or Turkish."""
        roles = self.surface.roles
        solid = np.flatnonzero(roles & CONNECTOR == 0)
        following = solid[np.searchsorted(solid, self.places, "right")]
        negations = np.cumsum(roles & NEGATION > 0, dtype=np.int32)
        return (roles[following] == BREAK) & (negations[following] > negations[self.places])
