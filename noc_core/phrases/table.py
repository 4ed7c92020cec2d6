"""Holds a model's whole phrases, by topic."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from noc_core.arrays import Array
from noc_core.phrases.stretches import LEAST_COUNT, CommonStretches
from noc_core.text.forms import NEGATION, WORD, role_of
from noc_core.text.lexicon import Lexicon
from noc_core.text.spelling import Speller

EXTENSION_SHARE = 0.1  # of a phrase, for a longer one to be more than chance company
ALONE_SHARE = 0.3  # of a whole phrase, that stands outside such longer ones

# The keys of a phrase's words, each after those of the connectors before it: ("", "waste", "of", "money").
# Only a negation can stand before the first word.
Parts = tuple[str, ...]
Term = tuple[bool, str]  # whether it is a word, and its key
_NEGATES = "¬"


class Usage(NamedTuple):
    """Tells how one topic uses a stretch."""

    written: str
    occurrences: int
    documents: int
    share: float  # of its uses in all topics


@dataclass(frozen=True)
class PhraseTable:
    keys: list[str]  # [entry]: its parts, with tabs between them
    written: list[str]  # [entry]: its commonest spelling
    topics: Array  # [entry], as are the rest
    occurrences: Array
    alone: Array  # those that are not part of a common longer phrase
    documents: Array  # that have it, and whose main topic lies in its topic's subtree
    shares: Array  # of its uses in all topics

    @classmethod
    def of(cls, topics: Iterable[Mapping[Parts, Usage]]) -> "PhraseTable":
        """Keeps the stretches that are more than a piece of longer ones."""
        keys, written, counts, shares = [], [], array("q"), array("d")  # arrays, as entries may be a million
        for topic, stretches in enumerate(topics):
            for parts, usage, alone in _standing_alone(stretches):
                if alone >= max(LEAST_COUNT, ALONE_SHARE * usage.occurrences):
                    keys.append("\t".join(parts))
                    written.append(usage.written)
                    counts.extend((topic, usage.occurrences, alone, usage.documents))
                    shares.append(usage.share)
        topic_of, occurrences, lone, documents = np.array(counts, np.int64).reshape(-1, 4).T.copy()
        return cls(keys, written, topic_of, occurrences, lone, documents, np.array(shares, float))

    def phrase_numbers(self) -> Array:
        """Numbers the entries so that those of one phrase agree, in the order that the phrases come."""
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in self.keys], np.int64)

    def select(self, kept: Array) -> "PhraseTable":
        keys, written, *columns = vars(self).values()
        return PhraseTable(
            list(compress(keys, kept)), list(compress(written, kept)), *(column[kept] for column in columns)
        )

    def renumbered(self, new_numbers: Array) -> "PhraseTable":
        """Topics that get one number may then have a phrase twice."""
        return replace(self, topics=new_numbers[self.topics])


def tabulate(stretches: CommonStretches, lexicon: Lexicon, speller: Speller, topics: int) -> PhraseTable:
    terms = {form: term_of(lexicon.forms[form], speller) for form in np.unique(stretches.forms).tolist()}

    def of_topic(rows: slice) -> dict[Parts, Usage]:
        listed = {}
        columns = (stretches.forms, stretches.occurrences, stretches.documents, stretches.shares)
        for padded, *usage in zip(*(column[rows].tolist() for column in columns), strict=True):
            forms = [form for form in padded if form >= 0]
            written = "".join(lexicon.forms[form][1:] for form in forms).lstrip(" ")
            listed[parts_of(terms[form] for form in forms)] = Usage(written, *usage)
        return listed

    starts = np.searchsorted(stretches.topics, np.arange(topics + 1))
    return PhraseTable.of(map(of_topic, map(slice, starts, starts[1:])))


def term_of(form: str, speller: Speller) -> Term:
    role, key = role_of(form), speller.key(form)
    if role & WORD:
        return True, key
    return False, _NEGATES + key if role & NEGATION else key


def parts_of(terms: Iterable[Term]) -> Parts:
    parts, connectors = [], list[str]()
    for is_word, key in terms:
        if is_word:
            parts += [" ".join(connectors), key]
            connectors = []
        else:
            connectors.append(key)
    return tuple(parts)


def terms_of(parts: Parts) -> list[Term]:
    terms = []
    for connectors, word in zip(parts[::2], parts[1::2], strict=False):
        if connectors:
            terms += [(False, connector) for connector in connectors.split(" ")]
        terms.append((True, word))
    return terms


def phrase_score(alone: Any, words: Any, share: Any) -> Any:
    """Scores one phrase, or arrays of them. `words` is the `scored_length`."""
    # Less one, since a phrase that merely happened to recur should not gain by its length.
    return (alone - 1) * np.minimum(words, 3) * share


def scored_length(parts: Parts) -> int:
    words = len(parts) // 2
    return words + 1 if is_negated(parts) else words


def is_negated(parts: Parts) -> bool:
    return bool(parts[0])


def inner_part(parts: Parts, start: int, end: int) -> Parts:
    """Slices a phrase by its words, and keeps the negation of the first."""
    connectors = parts[2 * start]
    negation = connectors[connectors.rfind(_NEGATES) :] if _NEGATES in connectors else ""
    return negation, *parts[2 * start + 1 : 2 * end]


def _standing_alone(stretches: Mapping[Parts, Usage]) -> Iterator[tuple[Parts, Usage, int]]:
    """Yields each stretch with how often it is not part of a common longer one."""
    continued: Counter[Parts] = Counter()
    preceded: Counter[Parts] = Counter()
    for parts, usage in stretches.items():
        pieces = [(continued, parts[:-2])]
        if len(parts) > 2 and not is_negated(parts):  # nothing under a negation was counted without it
            pieces.append((preceded, inner_part(parts, 1, len(parts) // 2)))
        for within, piece in pieces:
            if piece in stretches and usage.occurrences >= EXTENSION_SHARE * stretches[piece].occurrences:
                within[piece] += usage.occurrences
    for parts, usage in stretches.items():
        yield parts, usage, usage.occurrences - max(continued[parts], preceded[parts])
