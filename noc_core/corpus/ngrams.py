"""Holds sets of n-grams by topic, as a trie in one sorted array."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cython_ext.keys import find_keys, group_keys
from noc_core.arrays import Array, pair_keys, ranges, split_keys, starts_of


@dataclass(frozen=True)
class Ngrams:
    """Has a row for each n-gram, shortest first. With an n-gram come its prefix and its suffix."""

    keys: Array  # (topic, word) for a unigram, else (the prefix's row, last word); sorted within a length
    starts: Array  # [context length + 1]: the first row of each length

    @classmethod
    def number(cls, topics: Array, words: Array, links: Array, order: int) -> tuple["Ngrams", Array]:
        """Numbers the n-grams of linked tokens, and gives each one's row or -1: [token, context length]."""
        rows = np.full((len(words), order), -1, np.int32)
        keys, rows[:, 0] = group_keys(pair_keys(topics, words))
        levels, tokens = [keys], np.flatnonzero(links)
        for length in range(1, order):
            tokens = tokens[rows[tokens - 1, length - 1] >= 0]
            keys, groups = group_keys(pair_keys(rows[tokens - 1, length - 1], words[tokens]))
            rows[tokens, length] = groups + sum(map(len, levels))
            levels.append(keys)
        return cls._of_levels(levels), rows

    @classmethod
    def of_stretches(
        cls, topics: Array, words: Array, starts: Array, lengths: Array, order: int
    ) -> tuple["Ngrams", Array]:
        """Numbers stretches and their prefixes, not suffixes, and gives the rows or -1: [stretch, place]."""
        rows = np.full((len(starts), order), -1, np.int32)
        levels: list[Array] = []
        for place in range(order):
            longer = np.flatnonzero(lengths > place)
            prefixes = rows[longer, place - 1] if place else topics[longer]
            keys, groups = group_keys(pair_keys(prefixes, words[starts[longer] + place]))
            rows[longer, place] = groups + sum(map(len, levels))
            levels.append(keys)
        return cls._of_levels(levels), rows

    @classmethod
    def union(cls, parts: Sequence["Ngrams"]) -> tuple["Ngrams", Array]:
        """Returns all the parts' n-grams, and the new row of each old one, part after part."""
        new_rows = [np.empty(len(part), np.int64) for part in parts]
        levels: list[Array] = []
        for length in range(parts[0].order):
            moved = [part._rekeyed(length, rows) for part, rows in zip(parts, new_rows, strict=True)]
            keys, groups = group_keys(np.concatenate(moved))
            places = np.split(groups + sum(map(len, levels)), np.cumsum(list(map(len, moved))))
            for part, rows, own in zip(parts, new_rows, places, strict=False):
                rows[part.level(length)] = own
            levels.append(keys)
        return cls._of_levels(levels), np.concatenate(new_rows)

    @classmethod
    def concatenate(cls, parts: Sequence["Ngrams"], columns: Sequence[Array]) -> tuple["Ngrams", Array]:
        """Joins parts with ever higher topics, and their `columns`, which have a value for each row."""
        levels: list[Array] = []
        values, offsets = [], np.zeros(len(parts), np.int64)
        for length in range(parts[0].order):
            keys = [part.keys[part.level(length)] for part in parts]
            done = sum(map(len, levels))
            levels.append(
                np.concatenate([own + (offset << 32) for own, offset in zip(keys, offsets, strict=True)])
            )
            values += [column[part.level(length)] for part, column in zip(parts, columns, strict=True)]
            offsets = done + starts_of(list(map(len, keys)))[:-1] - [part.starts[length] for part in parts]
        return cls._of_levels(levels), np.concatenate(values)

    @classmethod
    def _of_levels(cls, levels: Sequence[Array]) -> "Ngrams":
        return cls(np.concatenate(levels), starts_of([len(keys) for keys in levels]))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def order(self) -> int:
        return len(self.starts) - 1

    def level(self, length: int) -> slice:
        return slice(self.starts[length], self.starts[length + 1])

    def lengths(self) -> Array:
        """Gives the length of each row's context."""
        return np.repeat(np.arange(self.order), np.diff(self.starts))

    def words(self) -> Array:
        return split_keys(self.keys)[1]

    def prefixes(self) -> Array:
        """Gives each n-gram's row without its last word; for a unigram, its topic."""
        return self.keys >> 32

    def topics(self) -> Array:
        topics = self.prefixes()
        for length in range(1, self.order):
            topics[self.level(length)] = topics[topics[self.level(length)]]
        return topics

    def suffixes(self) -> Array:
        """Gives each n-gram's row without its first word; for a unigram, its topic."""
        suffixes = self.prefixes().astype(np.int32)
        for length in range(1, self.order):
            suffixes[self.level(length)] = self.find(length - 1, self._rekeyed(length, suffixes))
        return suffixes

    def spelt(self, rows: Array) -> Array:
        """Gives the words of those rows, filled up with -1: [row, place]."""
        words, rows = np.full((len(rows), self.order), -1, np.int32), rows.copy()
        for length in reversed(range(self.order)):
            here = rows >= self.starts[length]
            rows[here], words[here, length] = split_keys(self.keys[rows[here]])
        return words

    def select(self, kept: Array) -> "Ngrams":
        """`kept` must hold the prefix of each of its rows."""
        if kept.all():
            return self
        new_rows = np.cumsum(kept) - 1
        return self._of_levels(
            [self._rekeyed(length, new_rows)[kept[self.level(length)]] for length in range(self.order)]
        )

    def split(self, bounds: Sequence[int]) -> Iterator[tuple["Ngrams", Array]]:
        """Yields the topics from each bound up to the next, and their rows here."""
        cuts = [np.array(bounds)]
        for length in range(self.order):
            cuts.append(self.starts[length] + np.searchsorted(self.keys[self.level(length)], cuts[-1] << 32))
        for firsts, ends in pairwise(np.array(cuts[1:]).T):
            rows, starts = ranges(firsts, ends - firsts), starts_of(ends - firsts)
            shifts = np.append([0], (firsts - starts[:-1])[:-1])
            yield Ngrams(self.keys[rows] - np.repeat(shifts << 32, ends - firsts), starts), rows

    def without_topics(self) -> tuple["Ngrams", Array]:
        """Returns the distinct word sequences, all under topic 0, and each row's sequence."""
        rows = np.empty(len(self), np.int64)
        levels: list[Array] = []
        for length in range(self.order):
            wanted = self._rekeyed(length, rows) if length else self.words()[self.level(0)]
            keys, inverse = group_keys(wanted)
            rows[self.level(length)] = inverse + sum(map(len, levels))
            levels.append(keys)
        return self._of_levels(levels), rows

    def locate(self, other: "Ngrams") -> Array:
        """Finds the words of each of the other's rows in this set, which has no topics, or gives -1."""
        words = other.words()
        unigrams = self.keys[self.level(0)]
        by_word = np.full(max(words.max(initial=0), unigrams.max(initial=0)) + 1, -1)
        by_word[unigrams] = np.arange(len(unigrams))
        rows = by_word[words]
        for length in range(1, self.order):
            level = other.level(length)
            rows[level] = self.find(length, other._rekeyed(length, rows))
        return rows

    def _rekeyed(self, length: int, new_rows: Array) -> Array:
        keys = self.keys[self.level(length)]
        prefixes, words = split_keys(keys)
        return pair_keys(new_rows[prefixes], words) if length else keys

    def find(self, length: int, wanted: Array) -> Array:
        """Finds the row of each key among those of that length, or -1."""
        found = find_keys(self.keys[self.level(length)], wanted)
        return np.where(found < 0, -1, found + self.starts[length])
