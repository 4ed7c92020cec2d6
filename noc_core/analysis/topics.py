"""Each topic's label, words and phrases, in the shape of `noc topics --json`."""

from itertools import islice
from typing import Any

import numpy as np

from noc_core.analysis.coherence import top_words
from noc_core.analysis.labels import label_topics
from noc_core.analysis.phrases import Phrasebook
from noc_core.models.model import Model
from noc_core.models.tree import Tree


def depth_first(tree: Tree, topic: int = 0) -> list[int]:
    """The order in which users meet the topics: each follows its parent."""
    children = np.flatnonzero(tree.parents == topic).tolist()
    return [topic, *(below for child in children for below in depth_first(tree, child))]


def describe_topics(model: Model, top: int) -> list[dict[str, Any]]:
    tree, sizes = model.parameters.tree, model.topic_sizes()
    levels, ids = tree.levels(), model.ids.tolist()
    _, word_of, tokens = model.seating.counts.unigrams()
    words, phrasebook = top_words(model.seating.counts, len(tree), top), Phrasebook(model)
    labels = label_topics(model, phrasebook)
    return [
        {
            "id": ids[topic],
            "parent": ids[tree.parents[topic]] if topic else None,
            "level": int(levels[topic]),
            "label": labels[topic],
            "tokens": int(sizes[topic]),
            "words": [
                {"text": model.vocabulary[word_of[row]], "weight": float(tokens[row] / sizes[topic])}
                for row in words[topic]
            ],
            "phrases": [
                {"text": phrasebook.text(phrase.words), "count": phrase.occurrences}
                for phrase in islice(phrasebook.best(topic), top)
            ],
        }
        for topic in depth_first(tree)
    ]
