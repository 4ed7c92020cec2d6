"""Estimates what a model of an older format did not count, when it is opened (docs/formats.md)."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from noc_core.arrays import Array, Tally, split_keys, sum_by
from noc_core.corpus.passages import passage_length
from noc_core.model.counts import Counts, Seating
from noc_core.model.leaf_words import Calibration, LeafWords
from noc_core.model.usage import WordUsage
from noc_core.phrases.stretches import LEAST_COUNT, LONGEST_PHRASE, STRETCHES_PER_TOPIC, CommonStretches
from noc_core.phrases.table import PhraseTable
from noc_core.portable_math import expm1
from noc_core.storage.blocks import unpack

JOINED_SHARE = 0.5  # of the rarer of two overlapping parts, that must provably stand in their union

Words = tuple[int, ...]


def add_estimates(model: dict[str, Any]) -> None:
    """Fills in those attributes of a model that its file lacks."""
    if not model["usage"]:
        _add_usage_and_phrases(model)
    if not model["leaf_words"]:
        is_leaf = model["parameters"].tree.child_counts() == 0
        model["leaf_words"] = _leaf_words(model["usage"], model["tokens"], model["sizes"], is_leaf)
        model["calibration"] = Calibration.unmeasured()


def _leaf_words(usage: WordUsage, tokens: Tally, sizes: Array, is_leaf: Array) -> LeafWords:
    """Takes a leaf's documents for its passages. Where they are long, its tokens say more."""
    by_tokens = sizes / passage_length(sizes.sum())
    is_long = is_leaf & (by_tokens > 2 * usage.documents)
    parts = []
    for tally, is_used in ((usage.words, is_leaf & ~is_long), (tokens, is_long)):
        kept = is_used[split_keys(tally.keys)[0]]
        parts.append(Tally(tally.keys[kept], tally.values[kept].astype(float).clip(1)))
    return LeafWords.counted(np.where(is_long, by_tokens, usage.documents) * is_leaf, Tally.total(parts))


def _add_usage_and_phrases(model: dict[str, Any]) -> None:
    vocabulary, sizes, sections = model["vocabulary"], model["sizes"], model["sections"]
    usage = _usage(model["tokens"], model["documents"] * sizes / sizes.sum(), model["cooccurrence"])
    counts = Counts.total([unpack(Seating, block, sections.source).counts for block in sections])
    table = table_from_ngrams(counts, vocabulary, len(sizes))
    # A phrase is in only one document if one of its words is, and must then be withheld too.
    holders = np.bincount(split_keys(usage.words.keys)[1], usage.words.values, len(vocabulary))
    alone = set(compress(vocabulary, holders.round() < 2))
    is_spread = [alone.isdisjoint(key.split("\t")[1::2]) for key in table.keys]
    model["usage"], model["phrases"] = (
        usage,
        replace(table, documents=np.where(is_spread, table.documents, 1)),
    )


def _usage(tokens: Tally, documents: Array, cooccurrence: Tally) -> WordUsage:
    """Takes each topic's tokens to fall on its documents at random, so the counts have fractions."""
    topics, words = split_keys(tokens.keys)
    users = -documents[topics] * expm1(-tokens.values / documents[topics].clip(1e-9))
    # The documents of the top words were counted, and those that only one holds must stay withheld.
    first, second = split_keys(cooccurrence.keys)
    is_alone = np.isin(words, first[(first == second) & (cooccurrence.values == 1)])
    users[is_alone] /= np.bincount(words, users)[words[is_alone]].clip(1)
    return WordUsage(documents, Tally(tokens.keys, users))


def table_from_ngrams(counts: Counts, vocabulary: list[str], topics: int) -> PhraseTable:
    """Takes each use of a phrase to be in a document of its own."""
    ngrams, occurrences = counts.ngrams, counts.occurrences
    prefixes, topic_of = ngrams.prefixes(), ngrams.topics()
    sequences, sequence_of = ngrams.without_topics()
    row_shares = occurrences / sum_by(sequence_of, occurrences, len(sequences))[sequence_of]
    common = np.flatnonzero((occurrences >= LEAST_COUNT) & (ngrams.lengths() > 0))
    common = common[np.lexsort((-occurrences[common], topic_of[common]))]
    width = max(LONGEST_PHRASE, ngrams.order)

    listed = list[list[int]]()  # topic, uses, and then the words
    listed_shares = list[float]()
    for topic, rows in enumerate(np.split(common, np.searchsorted(topic_of[common], np.arange(1, topics)))):
        uses: dict[Words, int] = {}
        shares: dict[Words, float] = {}
        rows = rows[:STRETCHES_PER_TOPIC]
        for row, padded in zip(rows.tolist(), ngrams.spelt(rows).tolist(), strict=True):
            words = tuple(word for word in padded if word >= 0)
            uses[words], shares[words] = int(occurrences[row]), float(row_shares[row])
            uses[words[:-1]] = int(occurrences[prefixes[row]])
        _join_overlaps(uses, shares, ngrams.order)
        listed += [[topic, uses[words], *words, *[-1] * (width - len(words))] for words in shares]
        listed_shares += shares.values()
    table = np.array(listed, np.int64).reshape(-1, 2 + width)
    return PhraseTable.of(
        CommonStretches(table[:, 0], table[:, 2:], table[:, 1], table[:, 1], np.array(listed_shares)),
        {number: ((True, word), f" {word}") for number, word in enumerate(vocabulary)},
    )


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
