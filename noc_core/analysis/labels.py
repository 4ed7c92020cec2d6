"""A short name for each topic, made of its phrases where they speak for it, and else of its words."""

from collections import Counter

import numpy as np
from scipy import sparse

from noc_core.analysis.phrases import Phrasebook, Words
from noc_core.models.model import Model

ROOT_LABEL = "all topics"
CANDIDATES = 12  # of words, and of phrases
LABEL_WORDS = 5
LABEL_PARTS = 3
PHRASE_PREFERENCE = 3.5
STEM_CHARACTERS = 5  # words that start alike would say the same thing twice


def word_counts(model: Model) -> sparse.csr_array:
    """[topic, word]: tokens."""
    topic_of, word_of, tokens = model.seating.counts.unigrams()
    return sparse.csr_array((tokens, (topic_of, word_of)), (len(model.ids), len(model.vocabulary)))


def label_topics(model: Model, phrasebook: Phrasebook) -> list[str]:
    """A branch is named for all that it holds."""
    below = model.parameters.tree.subtrees()
    held = below @ word_counts(model)
    totals = held[[0]].toarray()[0].clip(1)
    labels = [ROOT_LABEL]
    for topic in range(1, len(model.ids)):
        counts = held[[topic]].toarray()[0]
        scores = counts * np.sqrt(counts / totals)
        words = np.argsort(-scores, kind="stable")[:CANDIDATES].tolist()
        candidates: dict[Words, float] = {(word,): scores[word] for word in words if counts[word]}
        phrases: Counter[Words] = Counter()
        for member in below[[topic]].indices:
            phrases.update({key: phrase.occurrences for key, phrase in phrasebook.whole(member).items()})
        for phrase, occurrences in phrases.most_common(CANDIDATES):
            # A word's score goes to a phrase as far as the word is used in it. So a signature that is
            # repeated in a few documents does not name a topic whose main words it lacks.
            credits = [scores[word] * ((occurrences - 1) / counts[word]) ** 0.5 for word in phrase]
            candidates[phrase] = PHRASE_PREFERENCE * sum(credits) / len(phrase) ** 0.7
        labels.append(_compose(sorted(candidates, key=lambda words: -candidates[words]), phrasebook))
    return labels


def _compose(ranked: list[Words], phrasebook: Phrasebook) -> str:
    parts: list[str] = []
    stems: list[str] = []
    for words in ranked:
        text = phrasebook.text(words)
        own = [word.removesuffix("s")[:STEM_CHARACTERS] for word in text.split()]
        if len(parts) < LABEL_PARTS and len(stems + own) <= LABEL_WORDS and set(own).isdisjoint(stems):
            parts.append(text)
            stems += own
    return ", ".join(parts)
