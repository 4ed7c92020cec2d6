"""The two papers' ways of holding text out (docs/evaluation.md, "The papers' protocols")."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from cython_ext.sweep import LONGEST_RUN
from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.model_predictor import predictor_of
from noc_core.model.model import Model

HIDDEN_SHARE = 0.1
TRAINING_SHARE = 0.75
FOLDS = 5

WordRuns = list[list[str]]


@dataclass(frozen=True)
class MaskedDocument:
    visible: WordRuns  # to train on: a hidden word ends its run
    hidden: WordRuns  # each hidden word, after the visible words that lead up to it


def encode(documents: Sequence[Sequence[Sequence[str]]], word_ids: dict[str, int]) -> EncodedDocuments:
    """An unknown word is dropped, and ends its run."""
    shifted = EncodedDocuments.of(documents, lambda word: word_ids.get(word, -1) + 1)
    return shifted.translate(np.arange(-1, len(word_ids))).cut_runs()


def hide_words(documents: Sequence[WordRuns], seed: int) -> list[MaskedDocument]:
    """NOC's protocol: a random tenth of each document's words."""
    random = np.random.default_rng(seed)
    masked = []
    for runs in documents:
        size = sum(map(len, runs))
        # Rounding at random gives short documents their share too.
        chosen = iter(random.permutation(size) < int(HIDDEN_SHARE * size + random.random()))
        visible: WordRuns = []
        hidden: WordRuns = []
        for run in runs:
            visible.append([])
            for word in run:
                if next(chosen):
                    hidden.append([*visible[-1], word])
                    visible.append([])
                else:
                    visible[-1].append(word)
        masked.append(MaskedDocument([run for run in visible if run], hidden))
    return masked


def hidden_probabilities(model: Model, documents: Sequence[MaskedDocument], mixes: Array) -> Array:
    """Of each hidden word that the model knows. The mixes are those of the visible words."""
    word_ids = {word: number for number, word in enumerate(model.vocabulary)}

    def known_end(run: list[str]) -> list[str]:
        return list(takewhile(word_ids.__contains__, reversed(run[-LONGEST_RUN:])))[::-1]

    encoded = encode([list(filter(None, map(known_end, each.hidden))) for each in documents], word_ids)
    return DocumentFitter(predictor_of(model), encoded).probabilities(mixes)[encoded.run_starts[1:] - 1]


def averaged_perplexity(samples: Sequence[Array]) -> float:
    """NOC's Eq. 10: each word's probability is averaged over the samples before its logarithm is taken."""
    return float(np.exp(-np.log(np.mean(samples, axis=0)).mean()))


def random_splits(documents: int, seed: int) -> list[tuple[Array, Array]]:
    """CRF-BC's protocol: the training and the test documents of five independent 75/25 splits."""
    random, cut = np.random.default_rng(seed), round(TRAINING_SHARE * documents)
    orders = [random.permutation(documents) for _ in range(FOLDS)]
    return [(np.sort(order[:cut]), np.sort(order[cut:])) for order in orders]
