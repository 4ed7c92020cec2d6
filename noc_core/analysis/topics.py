"""Each topic's words and phrases, in the shape of `noc topics --json`."""

from typing import Any

import numpy as np

from noc_core.analysis.coherence import top_words
from noc_core.arrays import Array, sum_by
from noc_core.models.counts import Counts
from noc_core.models.model import Model

FRAGMENT_SHARE = 0.6  # a phrase is a fragment if one longer phrase holds this much of it


def describe_topics(model: Model, top: int) -> list[dict[str, Any]]:
    """Depth first, so that each topic follows its parent."""
    tree, counts, sizes = model.parameters.tree, model.seating.counts, model.topic_sizes()
    levels, ids = tree.levels(), model.ids.tolist()
    words, phrases = top_words(counts, len(tree), top), top_phrases(counts, len(tree), top)

    def text(row: int) -> str:
        return " ".join(model.vocabulary[word] for word in counts.ngrams.spell(row))

    def describe(topic: int) -> list[dict[str, Any]]:
        own = {
            "id": ids[topic],
            "parent": ids[tree.parents[topic]] if topic else None,
            "level": int(levels[topic]),
            "tokens": int(sizes[topic]),
            "words": [
                {"text": text(row), "weight": float(counts.occurrences[row] / sizes[topic])}
                for row in words[topic]
            ],
            "phrases": [{"text": text(row), "count": int(counts.occurrences[row])} for row in phrases[topic]],
        }
        return [
            own,
            *(below for child in np.flatnonzero(tree.parents == topic).tolist() for below in describe(child)),
        ]

    return describe(0)


def top_phrases(counts: Counts, topics: int, top: int) -> list[Array]:
    """For each topic, the rows of whole phrases, by count times the topic's share of the phrase."""
    ngrams, occurrences = counts.ngrams, counts.occurrences
    longer = slice(ngrams.starts[1], None)
    within_longer = np.zeros_like(occurrences)
    for parts in (ngrams.prefixes(), ngrams.suffixes()):
        np.maximum.at(within_longer, parts[longer], occurrences[longer])
    whole = (within_longer < 2) | (within_longer < FRAGMENT_SHARE * occurrences)
    sequences, sequence_of = ngrams.without_topics()
    shares = occurrences / sum_by(sequence_of, occurrences, len(sequences))[sequence_of]
    rows = np.flatnonzero(whole & (occurrences >= 2) & (ngrams.lengths() > 0))
    topic_of = ngrams.topics()
    rows = rows[np.lexsort((-(occurrences * shares)[rows], topic_of[rows]))]
    return [part[:top] for part in np.split(rows, np.searchsorted(topic_of[rows], np.arange(1, topics)))]
