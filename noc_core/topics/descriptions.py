"""Each topic's label, words and phrases, in the shape of `noc topics --json`."""

from itertools import islice
from typing import Any

from noc_core.model.model import Model
from noc_core.topics.labels import label_topics


def describe_topics(model: Model, top: int) -> list[dict[str, Any]]:
    catalogue = model.catalogue
    tree, ids, book = catalogue.tree, catalogue.ids, catalogue.phrasebook
    levels, labels = tree.levels(), label_topics(catalogue)
    documents = None if catalogue.documents is None else tree.subtree_sums(catalogue.documents)
    return [
        {
            "id": ids[topic],
            "parent": ids[tree.parents[topic]] if topic else None,
            "level": int(levels[topic]),
            "label": labels[topic],
            "documents": None if documents is None else int(documents[topic]),
            "tokens": int(catalogue.sizes[topic]),
            "words": [
                {"text": model.vocabulary[word], "weight": float(weight)}
                for word, weight in zip(*catalogue.top_words(topic, top), strict=True)
            ],
            "phrases": [
                {"text": book.text(phrase), "count": phrase.occurrences, "written": phrase.written}
                for phrase in islice(book.best(topic), top)
            ],
        }
        for topic in catalogue.depth_first()
    ]
