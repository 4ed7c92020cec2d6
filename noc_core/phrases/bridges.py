"""Finds words that belong together across connectors, as `waste of money` (docs/phrases.md, "Bridges")."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cython_ext.keys import group_keys
from noc_core.arrays import Array, Tally, find_sorted, pair_keys, split_keys, sum_by
from noc_core.portable_math import kl_div
from noc_core.storage.schema import stored_as
from noc_core.text.surface import MOST_CONNECTORS, Tokens

EVIDENCE = 2.0  # nats; chance gets that far about once in forty
_TERM_BITS = 63 // MOST_CONNECTORS


@stored_as("word_pairs")
@dataclass(frozen=True)
class WordPairs:
    pairs: Array  # [row]: (word, next word)
    connectors: Array  # [row]: the terms between them, packed; 0 if there are none, or they cannot be bridged
    counts: Array  # [row]

    @classmethod
    def of(cls, tokens: Tokens, terms: Array) -> "WordPairs":
        """`terms` is the lexicon's."""
        later = np.flatnonzero(np.diff(tokens.owners) == 0) + 1
        return cls._summed(*_keys(tokens, terms, later), np.ones(len(later), np.int32))

    @classmethod
    def total(cls, parts: Sequence["WordPairs"]) -> "WordPairs":
        return cls._summed(
            np.concatenate([part.pairs for part in parts]),
            np.concatenate([part.connectors for part in parts]),
            np.concatenate([part.counts for part in parts]),
        )

    @classmethod
    def _summed(cls, pairs: Array, connectors: Array, counts: Array) -> "WordPairs":
        (pairs, pair_of), (connectors, connector_of) = group_keys(pairs), group_keys(connectors)
        sums = Tally.of(pair_keys(pair_of, connector_of), counts)
        pair_of, connector_of = split_keys(sums.keys)
        return cls(pairs[pair_of], connectors[connector_of], sums.values.astype(np.int32))

    def select(self, kept: Array) -> "WordPairs":
        return WordPairs(self.pairs[kept], self.connectors[kept], self.counts[kept])

    def partitions(self, count: int) -> Array:
        """Gives each row a partition, which is the same for both orders of two words."""
        return np.add(*split_keys(self.pairs)) % count

    def bridges(self, word_counts: Array) -> "WordPairs":
        """Keeps the pairs that are clearly commoner than chance, and than their words in the other order.

        Words that merely share a topic come in either order alike.
        """
        found = self.select((self.connectors > 0) & (self.counts > 1))
        first, second = split_keys(found.pairs)
        distinct, pair_of = group_keys(self.pairs)
        reverse = Tally(distinct, sum_by(pair_of, self.counts, len(distinct))).at(pair_keys(second, first))
        rival = np.maximum(reverse, word_counts[first] * (word_counts[second] / word_counts.sum()))
        even = (found.counts + rival) / 2
        evidence = kl_div(found.counts, even) + kl_div(rival, even)
        return found.select((found.counts > rival) & (evidence > EVIDENCE))

    def crossed(self, tokens: Tokens, terms: Array) -> Array:
        """Marks each token that ends one of these pairs."""
        later = np.flatnonzero(tokens.gaps > 0)
        pairs, connectors = _keys(tokens, terms, later)
        own_pairs, pair_of = group_keys(self.pairs)
        own_connectors, connector_of = group_keys(self.connectors)
        wanted = pair_keys(find_sorted(own_pairs, pairs), find_sorted(own_connectors, connectors))
        crossed = np.zeros(len(tokens.words), bool)
        crossed[later] = find_sorted(pair_keys(pair_of, connector_of), wanted) >= 0
        return crossed


def _keys(tokens: Tokens, terms: Array, later: Array) -> tuple[Array, Array]:
    """Packs the words of each `later` token and the one before it, and the connectors between them."""
    connectors = np.zeros(len(later), np.int64)
    for back in range(1, MOST_CONNECTORS + 1):
        wide = np.flatnonzero(tokens.gaps[later] >= back)
        forms = tokens.surface.forms[tokens.places[later[wide]] - back]
        connectors[wide] = connectors[wide] << _TERM_BITS | terms[forms]
    return pair_keys(tokens.words[later - 1], tokens.words[later]), connectors
