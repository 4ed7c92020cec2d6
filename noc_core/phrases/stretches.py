"""Counts, by topic, every stretch of text that could be a phrase (docs/phrases.md, "Counting")."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array, pair_keys, rows_by_group, split_keys, sum_by
from noc_core.corpus.ngrams import Ngrams
from noc_core.text.forms import CONNECTOR, WORD
from noc_core.text.lexicon import Lexicon
from noc_core.text.surface import Tokens
from noc_core.tree import Tree

LEAST_COUNT = 2
LONGEST_PHRASE = 8  # forms
STRETCHES_PER_TOPIC = 2000  # the commonest; bounds the work on a large model
SHARED_STRETCHES = 600_000  # the room that topics share, when there are too many for each to have that many
LOWER_CASE_VOTES = 5  # since any phrase may start a sentence, or stand in a heading


@dataclass(frozen=True)
class Stretches:
    """Counts stretches by their forms, so that each spelling has a row."""

    ngrams: Ngrams
    occurrences: Array  # [row]; 0 for one that is only on the way to others
    documents: Array  # [row]: those that have it, and whose main topic lies in its topic's subtree

    @classmethod
    def total(cls, parts: Sequence["Stretches"]) -> "Stretches":
        ngrams, rows = Ngrams.union([part.ngrams for part in parts])
        return cls(
            ngrams,
            sum_by(rows, np.concatenate([part.occurrences for part in parts]), len(ngrams)),
            sum_by(rows, np.concatenate([part.documents for part in parts]), len(ngrams)),
        )


@dataclass(frozen=True)
class CommonStretches:
    """Holds each topic's commonest stretches, with the spellings of each summed."""

    topics: Array  # [stretch]
    forms: Array  # [stretch, place]: its commonest spelling, filled up with -1
    occurrences: Array  # [stretch]
    documents: Array
    shares: Array  # [stretch]: of its uses in all topics

    @classmethod
    def of(cls, spelt: Stretches, lexicon: Lexicon, limits: Array) -> "CommonStretches":
        by_form = spelt.ngrams
        ngrams, rows = _by_term(by_form, lexicon.terms)
        occurrences = sum_by(rows, spelt.occurrences, len(ngrams))
        sequences, sequence_of = ngrams.without_topics()
        uses = sum_by(sequence_of, occurrences, len(sequences))[sequence_of]
        spellings = np.flatnonzero((occurrences >= LEAST_COUNT)[rows] & (spelt.occurrences > 0))
        forms = by_form.spelt(spellings)
        has_capital = np.array([form[1:] != form[1:].lower() for form in lexicon.forms] + [False])
        votes = spelt.occurrences[spellings] * np.where(has_capital[forms].any(axis=1), 1, LOWER_CASE_VOTES)
        order = np.lexsort((-votes, rows[spellings]))
        kept, firsts = np.unique(rows[spellings][order], return_index=True)
        documents = sum_by(rows, spelt.documents, len(ngrams))
        return cls(
            ngrams.topics()[kept],
            forms[order[firsts]],
            occurrences[kept],
            documents[kept],
            occurrences[kept] / uses[kept],
        )._commonest(limits)

    @classmethod
    def total(cls, parts: Sequence["CommonStretches"], limits: Array) -> "CommonStretches":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))._commonest(limits)

    def _commonest(self, limits: Array) -> "CommonStretches":
        order = np.lexsort((*self.forms.T[::-1], -self.occurrences, self.topics))
        topics = self.topics[order]
        kept = order[np.arange(len(order)) - np.searchsorted(topics, topics) < limits[topics]]
        return CommonStretches(*(column[kept] for column in vars(self).values()))


def stretch_limits(sizes: Array) -> Array:
    """Gives each topic an even share of the room, or its share by tokens if that is more."""
    shares = np.maximum(sizes / max(sizes.sum(), 1), 1 / len(sizes))
    return np.ceil(SHARED_STRETCHES * shares).astype(np.int64).clip(max=STRETCHES_PER_TOPIC)


def count_stretches(
    tokens: Tokens, terms: Array, links: Array, topics: Array, main_topics: Array, tree: Tree, partitions: int
) -> Iterator[Stretches]:
    """Yields the counts for each partition of the words that stretches open with.

    `terms` is the lexicon's. `links` says whether a token goes on from the one before, and `main_topics` has
    one for each document.
    """
    surface, places, owners = tokens.surface, tokens.places, tokens.owners
    firsts, chain_of = np.flatnonzero(~links), np.cumsum(~links) - 1
    # A chain of linked words takes the topic of its deepest word, or of the first among equals.
    ranks = pair_keys(tree.levels()[topics], np.arange(len(topics))[::-1])
    topics = topics[len(topics) - 1 - split_keys(np.maximum.reduceat(ranks, firsts))[1]][chain_of]
    ends = places[np.append(firsts[1:], [len(places)]) - 1][chain_of] + 1
    starts = _starts(tokens)
    opening = np.flatnonzero((starts >= 0) & (ends - starts > 1))
    closing = np.zeros(len(surface.forms), bool)
    closing[places[~tokens.denied]] = True
    at_home = tree.subtrees()[topics, main_topics[owners]] > 0
    for chosen in rows_by_group(tokens.words[opening] % partitions, partitions) if partitions else ():
        own = opening[chosen]
        lengths = (ends - starts)[own].clip(max=LONGEST_PHRASE)
        ngrams, rows = Ngrams.of_stretches(topics[own], surface.forms, starts[own], lengths, LONGEST_PHRASE)
        stretch, place = np.nonzero(rows[:, 1:] >= 0)
        whole = closing[starts[own][stretch] + place + 1]
        token, found = own[stretch[whole]], rows[stretch[whole], place[whole] + 1]
        # A document counts once for a stretch, however many ways it spells it.
        held, holders = found[at_home[token]], owners[token[at_home[token]]]
        once = np.unique(pair_keys(_by_term(ngrams, terms)[1][held], holders), return_index=True)[1]
        yield Stretches(
            ngrams,
            np.bincount(found, minlength=len(ngrams)).astype(np.int32),
            np.bincount(held[once], minlength=len(ngrams)).astype(np.int32),
        )


def _by_term(by_form: Ngrams, terms: Array) -> tuple[Ngrams, Array]:
    """Merges the spellings of each stretch, and gives each spelling's new row."""
    return Ngrams.union([Ngrams(pair_keys(by_form.prefixes(), terms[by_form.words()]), by_form.starts)])


def _starts(tokens: Tokens) -> Array:
    """Gives the place where each token's stretches start, or -1. A negated word starts at its negation."""
    surface, places, negations = tokens.surface, tokens.places, tokens.negations
    obstacles = np.cumsum((surface.roles & WORD > 0) | (surface.forms < 0), dtype=np.int32)
    next_to_it = (surface.roles[negations] & CONNECTOR > 0) & (obstacles[places - 1] == obstacles[negations])
    return np.where(negations < 0, places, np.where(next_to_it, negations, -1))
