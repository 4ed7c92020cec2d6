"""Whole phrases, from a model's counts of n-grams by topic (docs/commands.md, "Phrases")."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from noc_core.arrays import sum_by
from noc_core.models.model import Model

LEAST_COUNT = 2
LONGEST_PHRASE = 8  # words
NGRAMS_PER_TOPIC = 2000  # the commonest; bounds the work on a large model
JOINED_SHARE = 0.5  # of the rarer of two overlapping parts, that must provably stand in their union
EXTENSION_SHARE = 0.1  # of a phrase, for a longer one to be more than chance company
ALONE_SHARE = 0.3  # of a whole phrase, that stands outside such longer ones
REPEATED_WORDS = 3  # two phrases with this stretch in common say the same

Words = tuple[int, ...]


class Phrase(NamedTuple):
    words: Words
    occurrences: int  # in the topic; a lower bound if it is longer than the model's n-grams
    score: float


class Phrasebook:
    """Works each topic out when it is first asked for."""

    def __init__(self, model: Model) -> None:
        self._vocabulary = model.vocabulary
        counts = model.seating.counts
        self._ngrams, self._occurrences = ngrams, occurrences = counts.ngrams, counts.occurrences
        self._prefixes = ngrams.prefixes()
        sequences, sequence_of = ngrams.without_topics()
        self._shares = occurrences / sum_by(sequence_of, occurrences, len(sequences))[sequence_of]
        rows = np.flatnonzero((occurrences >= LEAST_COUNT) & (ngrams.lengths() > 0))
        topic_of = ngrams.topics()
        rows = rows[np.lexsort((-occurrences[rows], topic_of[rows]))]
        self._rows = np.split(rows, np.searchsorted(topic_of[rows], np.arange(1, len(model.ids))))
        self._whole: dict[int, dict[Words, Phrase]] = {}

    def text(self, words: Words) -> str:
        return " ".join(self._vocabulary[word] for word in words)

    def best(self, topic: int) -> Iterator[Phrase]:
        """By rank, leaving out any that repeats one before it."""
        listed: set[tuple[str, ...]] = set()
        inside_listed: set[tuple[str, ...]] = set()
        for phrase in sorted(self.whole(topic).values(), key=lambda phrase: -phrase.score):
            # In many languages a final s makes a plural, which adds nothing to the list.
            words = tuple(self._vocabulary[word].removesuffix("s") for word in phrase.words)
            parts = {words[start:end] for start, end in _stretches(len(words), REPEATED_WORDS)}
            telling = {part for part in parts if len(part) == min(len(words), REPEATED_WORDS)}
            if listed.isdisjoint(parts) and inside_listed.isdisjoint(telling):
                listed.add(words)
                inside_listed |= parts
                yield phrase

    def find(self, topic: int, words: Sequence[int]) -> list[Words]:
        """The topic's phrases among adjacent words, in order. Of two that overlap, the better one wins."""
        known = self.whole(topic)
        matches = [
            (end - start, phrase.score, start, end)
            for start, end in _stretches(len(words), LONGEST_PHRASE)
            if (phrase := known.get(tuple(words[start:end])))
        ]
        taken: list[tuple[int, int]] = []
        for *_, start, end in sorted(matches, reverse=True):
            if all(end <= first or start >= last for first, last in taken):
                taken.append((start, end))
        return [tuple(words[start:end]) for start, end in sorted(taken)]

    def whole(self, topic: int) -> dict[Words, Phrase]:
        """All that are more than a piece of longer ones."""
        if topic not in self._whole:
            counts: dict[Words, int] = {}
            shares: dict[Words, float] = {}
            for row in self._rows[topic][:NGRAMS_PER_TOPIC].tolist():
                words = tuple(self._ngrams.spell(row))
                counts[words], shares[words] = int(self._occurrences[row]), float(self._shares[row])
                counts[words[:-1]] = int(self._occurrences[self._prefixes[row]])
            _join_overlaps(counts, shares, self._ngrams.order)
            self._whole[topic] = {
                # Less one, since a phrase that merely happened to recur should not gain by its length.
                words: Phrase(words, counts[words], (alone - 1) * min(len(words), 3) * shares[words])
                for words, alone in _standing_alone(counts).items()
                if alone >= max(LEAST_COUNT, ALONE_SHARE * counts[words])
            }
        return self._whole[topic]


def _join_overlaps(counts: dict[Words, int], shares: dict[Words, float], order: int) -> None:
    """Adds longer phrases: of the places of `b c`, at least n(a b c) + n(b c d) - n(b c) hold `a b c d`."""
    growing = [words for words in shares if len(words) == order]
    continuations = defaultdict(list)
    for words in growing:
        continuations[words[:-1]].append(words)
    for _ in range(order, LONGEST_PHRASE):
        grown = []
        for words in growing:
            overlap = words[1 - order :]
            for following in continuations.get(overlap, ()):
                least = counts[words] + counts[following] - counts[overlap]
                if least < max(LEAST_COUNT, JOINED_SHARE * min(counts[words], counts[following])):
                    break  # they come commonest first
                joined = (*words, following[-1])
                counts[joined], shares[joined] = least, max(shares[words], shares[following])
                grown.append(joined)
        growing = grown


def _standing_alone(counts: dict[Words, int]) -> dict[Words, int]:
    """How often each phrase is not part of a common longer one."""
    continued: Counter[Words] = Counter()
    preceded: Counter[Words] = Counter()
    for words, count in counts.items():
        for within, part in ((continued, words[:-1]), (preceded, words[1:])):
            if count >= EXTENSION_SHARE * counts.get(part, 0):
                within[part] += count
    return {
        words: count - max(continued[words], preceded[words])
        for words, count in counts.items()
        if len(words) > 1
    }


def _stretches(length: int, longest: int) -> Iterator[tuple[int, int]]:
    """Start and end of each stretch of two words or more."""
    for start in range(length - 1):
        for end in range(start + 2, min(start + longest, length) + 1):
            yield start, end
