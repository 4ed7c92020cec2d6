"""Holds a model's whole phrases, by topic."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any

import numpy as np

from noc_core.arrays import Array, sum_by
from noc_core.corpus.ngrams import Ngrams
from noc_core.phrases.stretches import LEAST_COUNT, CommonStretches
from noc_core.text.forms import NEGATION, WORD, role_of
from noc_core.text.lexicon import Lexicon
from noc_core.text.spelling import Speller

EXTENSION_SHARE = 0.1  # of a phrase, for a longer one to be more than chance company
ALONE_SHARE = 0.3  # of a whole phrase, that stands outside such longer ones
BATCH_STRETCHES = 20_000  # about so many are judged at once, which bounds the memory

# The keys of a phrase's words, each after those of the connectors before it: ("", "waste", "of", "money").
# Only a negation can stand before the first word.
Parts = tuple[str, ...]
Term = tuple[bool, str]  # whether it is a word, and its key
_NEGATES = "¬"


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
    def empty(cls) -> "PhraseTable":
        nothing = np.zeros(0, np.int64)
        return cls([], [], nothing, nothing, nothing, nothing, np.zeros(0))

    @classmethod
    def of(cls, stretches: CommonStretches, forms: Mapping[int, tuple[Term, str]]) -> "PhraseTable":
        """Keeps the stretches that are more than a piece of longer ones.

        `forms` gives the term of each form that they use, and its spelling with any space before it.
        """
        terms, topics = _Terms(forms), stretches.topics
        alone, keys, written = np.zeros(len(topics), np.int64), list[str](), list[str]()
        least = np.maximum(LEAST_COUNT, ALONE_SHARE * stretches.occurrences)
        firsts = np.unique(np.searchsorted(topics, topics[::BATCH_STRETCHES]))
        for first, end in pairwise([*firsts, len(topics)]):
            batch = stretches.forms[first:end]
            alone[first:end] = _count_alone(topics[first:end], batch, stretches.occurrences[first:end], terms)
            whole = batch[alone[first:end] >= least[first:end]]
            keys += terms.keys_of(whole)
            written += [text.lstrip(" ") for text in terms.spellings[whole].sum(axis=1).tolist()]
        kept = np.flatnonzero(alone >= least)
        topics, occurrences, alone, documents = (
            column[kept].astype(np.int64)
            for column in (topics, stretches.occurrences, alone, stretches.documents)
        )
        return cls(keys, written, topics, occurrences, alone, documents, stretches.shares[kept])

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


def tabulate(stretches: CommonStretches, lexicon: Lexicon, speller: Speller) -> PhraseTable:
    used = np.flatnonzero(np.bincount(stretches.forms[stretches.forms >= 0]))
    forms = {number: lexicon.forms[number] for number in used.tolist()}
    return PhraseTable.of(
        stretches, {number: (term_of(form, speller), form[1:]) for number, form in forms.items()}
    )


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


class _Terms:
    """Holds arrays by form. Their last place is for the -1 that fills up a stretch."""

    def __init__(self, forms: Mapping[int, tuple[Term, str]]) -> None:
        size, numbers = max(forms, default=0) + 2, dict[Term, int]()
        self.numbers = np.zeros(size, np.int32)
        self.is_word, self.negates = np.zeros((2, size), bool)
        self._keys, self.spellings = np.full((2, size), "", object)
        for form, (term, self.spellings[form]) in forms.items():
            self.numbers[form] = numbers.setdefault(term, len(numbers))
            self.is_word[form], self._keys[form] = term
            self.negates[form] = not term[0] and term[1].startswith(_NEGATES)

    def keys_of(self, forms: Array) -> list[str]:
        """Gives each row's `parts_of`, with tabs between them."""
        is_word = self.is_word[forms]
        tabs = is_word.astype(int)
        tabs[:, 1:] += is_word[:, :-1]
        gaps = np.array([" ", "\t", "\t\t"], object)[tabs]
        gaps[forms < 0] = gaps[~is_word[:, 0], 0] = ""
        return (gaps + self._keys[forms]).sum(axis=1).tolist()


def _count_alone(topics: Array, forms: Array, occurrences: Array, terms: _Terms) -> Array:
    """Tells how often each stretch is not part of a common longer one."""
    count, width = forms.shape
    is_word, lengths = terms.is_word[forms], (forms >= 0).sum(axis=1)
    words_before = is_word.cumsum(axis=1) - is_word
    # A stretch has two pieces: its head lacks the last word, and its tail the first.
    head_lengths = (words_before < is_word.sum(axis=1, keepdims=True) - 1).sum(axis=1)
    headed = np.flatnonzero(head_lengths)
    tailed = headed[is_word[headed, 0]]  # nothing under a negation was counted without it
    negations = (terms.negates[forms] & (words_before == 1)) * np.arange(width)
    seconds = (words_before < 2).sum(axis=1).clip(max=lengths) - 1
    tail_starts = np.where(negations.any(axis=1), negations.max(axis=1), seconds)[tailed]

    owners, offsets = np.append(np.arange(count), tailed), np.append(np.zeros(count, int), tail_starts)
    sizes = lengths[owners] - offsets
    ngrams, rows = Ngrams.of_stretches(
        topics[owners], terms.numbers[forms].ravel(), owners * width + offsets, sizes, width
    )
    wholes, stretch_of = rows[np.arange(len(owners)), sizes - 1], np.full(len(ngrams), -1)
    stretch_of[wholes[:count]] = np.arange(count)

    def within(longer: Array, pieces: Array) -> Array:
        is_common = (pieces >= 0) & (occurrences[longer] >= EXTENSION_SHARE * occurrences[pieces])
        return sum_by(pieces[is_common], occurrences[longer][is_common], count)

    continued = within(headed, stretch_of[rows[headed, head_lengths[headed] - 1]])
    return occurrences - np.maximum(continued, within(tailed, stretch_of[wholes[count:]]))
