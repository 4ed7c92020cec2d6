"""Typical passages that keep a leaf in being, whatever the search does (docs/tree.md, "Pinned leaves")."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.corpus.passages import Passages
from noc_core.matrices import product
from noc_core.tree_search.passage_sample import PassageSample

MOST_ANCHORS = 30
ANCHORED_SHARE = 1 / 3

SeedWords = list[list[int]]  # [seed word or phrase][word]: a topic's seed words, by their numbers


@dataclass(frozen=True)
class Pins:
    leaves: Array  # [pin]: its leaf, or -1
    seed_words: list[SeedWords]  # of the last pins, which are a guide's; one without a leaf goes by them


def anchor(sample: PassageSample, pins: Pins) -> tuple[PassageSample, Array]:
    """Puts the anchors last in the sample. It also gives the pin that each passage anchors, or -1."""
    if not len(pins.leaves):
        return sample, np.full(len(sample), -1)
    anchors = _choose(sample.passages, sample.leaves, pins.leaves, pins.seed_words)
    order = np.argsort(anchors >= 0, kind="stable")
    return sample.select(order), anchors[order]


def _choose(sample: Passages, leaves: Array, pinned: Array, seed_words: list[SeedWords]) -> Array:
    pins = np.full(len(sample), -1)
    holds = sample.word_counts().sign().astype(float)
    members = [np.flatnonzero((leaves == leaf) & (leaf >= 0)) for leaf in pinned]
    evidence = np.array([_seed_words_held(holds, each) for each in seed_words]).reshape(
        len(seed_words), len(sample)
    )
    for pin, own in enumerate(evidence, len(pinned) - len(seed_words)):
        if pinned[pin] < 0:
            clear = 2 * own > evidence.sum(axis=0)
            members[pin] = np.flatnonzero(clear if clear.any() else own)
    everyone, lengths = np.asarray(holds.sum(axis=0)).ravel(), holds.getnnz(axis=1)
    for pin, passages in enumerate(members):
        if not len(passages := passages[pins[passages] < 0]):
            continue
        if (pins < 0).sum() <= 2:  # the search needs something to move
            break
        rows = holds[passages]
        # How much each word is this leaf's, with the passage's own use of it left out.
        belonging = (np.asarray(rows.sum(axis=0)).ravel() - 1) / (everyone + 1)
        fits = product(rows, belonging) / (lengths[passages] + np.median(lengths))
        count = min(int(np.ceil(ANCHORED_SHARE * len(passages))), MOST_ANCHORS)
        pins[passages[np.argsort(-fits, kind="stable")[:count]]] = pin
    return pins


def _seed_words_held(holds: sparse.csr_matrix, seed_words: SeedWords) -> Array:
    """Counts the seed words that each passage holds. A phrase is held if all of its words are."""
    held = np.zeros(holds.shape[0])
    for words in seed_words:
        if max(words) < holds.shape[1]:
            held += holds[:, words].getnnz(axis=1) == len(words)
    return held
