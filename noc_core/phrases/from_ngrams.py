"""The phrases of a model of format 1, which holds only the sampler's n-grams."""

from collections import defaultdict

import numpy as np

from noc_core.arrays import sum_by
from noc_core.model.counts import Counts
from noc_core.phrases.stretches import LEAST_COUNT, LONGEST_PHRASE, STRETCHES_PER_TOPIC
from noc_core.phrases.table import Parts, PhraseTable, Usage

JOINED_SHARE = 0.5  # of the rarer of two overlapping parts, that must provably stand in their union

Words = tuple[int, ...]


def table_from_ngrams(counts: Counts, vocabulary: list[str], topics: int) -> PhraseTable:
    ngrams, occurrences = counts.ngrams, counts.occurrences
    prefixes, topic_of = ngrams.prefixes(), ngrams.topics()
    sequences, sequence_of = ngrams.without_topics()
    row_shares = occurrences / sum_by(sequence_of, occurrences, len(sequences))[sequence_of]
    common = np.flatnonzero((occurrences >= LEAST_COUNT) & (ngrams.lengths() > 0))
    common = common[np.lexsort((-occurrences[common], topic_of[common]))]

    def stretches(rows: np.ndarray) -> dict[Parts, Usage]:
        uses: dict[Words, int] = {}
        shares: dict[Words, float] = {}
        for row, padded in zip(rows.tolist(), ngrams.spelt(rows).tolist(), strict=True):
            words = tuple(word for word in padded if word >= 0)
            uses[words], shares[words] = int(occurrences[row]), float(row_shares[row])
            uses[words[:-1]] = int(occurrences[prefixes[row]])
        _join_overlaps(uses, shares, ngrams.order)
        return {
            tuple(part for word in words for part in ("", vocabulary[word])): Usage(
                " ".join(vocabulary[word] for word in words), uses[words], uses[words], share
            )
            for words, share in shares.items()
        }

    by_topic = np.split(common, np.searchsorted(topic_of[common], np.arange(1, topics)))
    return PhraseTable.of(stretches(rows[:STRETCHES_PER_TOPIC]) for rows in by_topic)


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
