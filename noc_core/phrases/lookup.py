"""Holds a table of phrases as a trie of terms, so that a whole batch of text is looked up at once."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from cython_ext.keys import find_keys
from noc_core.arrays import Array, pair_keys, split_keys, starts_of, sum_by
from noc_core.corpus.ngrams import Ngrams
from noc_core.phrases.stretches import LONGEST_PHRASE
from noc_core.phrases.table import PhraseTable, Term, phrase_score, scored_length, term_of, terms_of
from noc_core.text.spelling import Speller

REMEMBERED_FORMS = 50_000


class PhraseLookup:
    """A phrase is a row of the trie. An entry is a phrase in one topic."""

    def __init__(self, table: PhraseTable, speller: Speller) -> None:
        key_of = table.phrase_numbers()
        parts = [tuple(key.split("\t")) for key in dict.fromkeys(table.keys)]
        spelt = list(map(terms_of, parts))
        numbers: dict[Term, int] = {}
        terms = np.array([numbers.setdefault(term, len(numbers)) for each in spelt for term in each], int)
        lengths = np.fromiter(map(len, spelt), int)
        starts, longest = starts_of(lengths)[:-1], lengths.max(initial=LONGEST_PHRASE)
        self._trie, rows = Ngrams.of_stretches(np.zeros_like(lengths), terms, starts, lengths, longest)
        phrases = rows[np.arange(len(rows)), lengths - 1][key_of]
        # Topics that were merged may have a phrase twice, and one that was dropped has the number -1.
        self._keys, self._origins, entries = np.unique(
            pair_keys(phrases, table.topics + 1), return_index=True, return_inverse=True
        )
        self.topics = split_keys(self._keys)[1] - 1  # [entry], as is the next
        words = np.array([scored_length(each) for each in parts], int)[key_of[self._origins]]
        alone, shares = (sum_by(entries, each, len(self._keys)) for each in (table.alone, table.shares))
        self.scores = phrase_score(alone, words, shares)
        self._written, self._speller = table.written, speller
        self._number = lru_cache(REMEMBERED_FORMS)(lambda form: numbers.get(term_of(form, speller), -1))

    def number_forms(self, forms: Iterable[str]) -> Array:
        """Gives each form's term, or -1 if no phrase has it."""
        return np.fromiter(map(self._number, forms), int)

    def phrases(self, terms: Array, starts: Array, ends: Array) -> Array:
        """Finds the phrase in each of those stretches of the terms, or -1."""
        rows = np.zeros(len(starts), np.int64)
        going = np.arange(len(starts))
        for length in range(LONGEST_PHRASE):
            rows[going] = self._trie.find(length, pair_keys(rows[going], terms[starts[going] + length]))
            going = going[(rows[going] >= 0) & (starts[going] + length + 1 < ends[going])]
        return rows

    def entries(self, phrases: Array, topics: Array, firsts: Array, lasts: Array) -> Array:
        """Finds each phrase's entry in the latest topic of its tokens that has it, or -1."""
        entries, going = np.full(len(phrases), -1), np.flatnonzero(phrases >= 0)
        for offset in range(LONGEST_PHRASE):
            going = going[firsts[going] + offset <= lasts[going]]
            found = find_keys(self._keys, pair_keys(phrases[going], topics[firsts[going] + offset] + 1))
            entries[going] = np.maximum(entries[going], found)
        return entries

    def texts(self, entries: Array) -> list[str]:
        origins = self._origins[entries].tolist()
        plain = {origin: self._speller.plain(self._written[origin]) for origin in set(origins)}
        return list(map(plain.__getitem__, origins))
