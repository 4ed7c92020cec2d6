"""Finds a model's phrases in new text."""

from typing import NamedTuple

import numpy as np

from noc_core.arrays import Array
from noc_core.phrases.phrasebook import Phrasebook
from noc_core.phrases.stretches import LONGEST_PHRASE
from noc_core.text.surface import Tokens


class Use(NamedTuple):
    first: int  # token, as is the next
    last: int
    topic: int
    text: str


class PhraseFinder:
    """Finds the phrases in one batch of documents. `topics` and `links` have one for each token."""

    def __init__(
        self, book: Phrasebook, tokens: Tokens, forms: list[str], topics: Array, links: Array
    ) -> None:
        lookup, places, negated = book.lookup, tokens.places, tokens.negations >= 0
        openings = np.where(negated, tokens.negations, places)
        firsts, lasts = _spans(tokens, openings, (links > 0) | (tokens.gaps > 0))
        terms = tokens.surface.look_up(lookup.number_forms(forms))

        def entries_from(starts: Array, spans: Array) -> Array:
            phrases = lookup.phrases(terms, starts[firsts[spans]], places[lasts[spans]] + 1)
            return lookup.entries(phrases, topics, firsts[spans], lasts[spans])

        entries = entries_from(openings, np.arange(len(firsts)))
        bare = (entries < 0) & negated[firsts]  # a phrase may be known only without its negation
        entries[bare] = entries_from(places, np.flatnonzero(bare))
        kept = np.flatnonzero(entries >= 0)
        lengths = places[lasts[kept]] - openings[firsts[kept]]
        kept = kept[np.lexsort((lasts[kept], firsts[kept], lookup.scores[entries[kept]], lengths))]
        kept = kept[_without_overlaps(firsts[kept], lasts[kept], len(places))]

        # [use], in the order of the text.
        self.firsts, self.lasts, self.topics = firsts[kept], lasts[kept], lookup.topics[entries[kept]]
        self.texts = lookup.texts(entries[kept])
        for use in np.flatnonzero(bare[kept]).tolist():
            written = tokens.surface.forms[openings[self.firsts[use]] : places[self.lasts[use]] + 1]
            self.texts[use] = book.speller.plain("".join(forms[form][1:] for form in written).lstrip(" "))

    def find(self, first: int, end: int) -> list[Use]:
        """Lists the phrases among those tokens, in order."""
        uses = slice(*np.searchsorted(self.firsts, [first, end]))
        columns = (column[uses].tolist() for column in (self.firsts, self.lasts, self.topics))
        return list(map(Use, *columns, self.texts[uses]))


def _spans(tokens: Tokens, openings: Array, joined: Array) -> tuple[Array, Array]:
    """Gives the first and last token of all that could be a phrase: joined words, or one that is negated."""
    firsts, joined = np.arange(len(openings)), np.append(joined, False)
    found = []
    for more in range(LONGEST_PHRASE):
        firsts = firsts[tokens.places[firsts + more] - openings[firsts] < LONGEST_PHRASE]
        whole = firsts if more else firsts[tokens.negations[firsts] >= 0]
        found.append(whole[~tokens.denied[whole + more]])
        firsts = firsts[joined[firsts + more + 1]]
    return np.concatenate(found), np.concatenate([whole + more for more, whole in enumerate(found)])


def _without_overlaps(firsts: Array, lasts: Array, tokens: int) -> Array:
    """Takes spans from the last back, unless one meets a span taken. Gives them in the text's order."""
    taken, waiting = np.zeros(len(firsts), bool), np.arange(len(firsts))
    covered = np.zeros(tokens, bool)
    while len(waiting):
        # [offset, span]: its tokens, with the last repeated.
        held = np.minimum(firsts[waiting] + np.arange(LONGEST_PHRASE)[:, None], lasts[waiting])
        leaders = np.full(tokens, -1)
        for row in held:
            np.maximum.at(leaders, row, waiting)
        leading = (leaders[held] == waiting).all(axis=0)
        taken[waiting[leading]] = covered[held[:, leading]] = True
        waiting = waiting[~covered[held].any(axis=0)]
    return np.flatnonzero(taken)[np.argsort(firsts[taken])]
