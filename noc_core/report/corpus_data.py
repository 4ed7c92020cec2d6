"""What the page shows of a corpus, which is tagged as `noc infer` would tag it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from noc_core.breakdown.counting import Breakdown
from noc_core.inference.batches import document_batches
from noc_core.inference.tagging import tag_batch
from noc_core.model.model import Model
from noc_core.reading.documents import Document
from noc_core.report.selection import Selection, within_limits
from noc_core.topics.catalogue import catalogue_of


def corpus_data(
    model: Model, documents: Iterable[Document], full_text: bool, breakdown: Breakdown | None, workers: int
) -> dict[str, Any]:
    """Gives what the page shows of a corpus, whose sizes take the place of the model's own."""
    catalogue = catalogue_of(model)
    selection, sizes = Selection(catalogue, full_text), np.zeros(len(catalogue), int)
    if breakdown:
        documents = (_checked(document, breakdown) for document in documents)
    for batch in document_batches(model, within_limits(documents) if full_text else documents, texts=True):
        tags = tag_batch(model, batch, workers)
        sizes += np.bincount(tags.mains, minlength=len(sizes))
        selection.add(batch, tags)
        if breakdown:
            for document, main in zip(batch.documents, tags.mains, strict=True):
                breakdown.add(main, document.columns[breakdown.column], document.place)
    return {
        "unit": "document",
        "sizes": dict(zip(catalogue.ids, sizes.tolist(), strict=True)),
        "texts": "whole" if full_text else "excerpts",
        "documents": selection.entries(),
        "breakdown": breakdown and _breakdown_data(breakdown, catalogue.ids),
    }


def _checked(document: Document, breakdown: Breakdown) -> Document:
    breakdown.check(document.columns[breakdown.column], document.place)
    return document


def _breakdown_data(breakdown: Breakdown, ids: list[int]) -> dict[str, Any]:
    """`counts` has, for each main topic, pairs of a value's place and its documents."""
    values, counts = breakdown.values(), defaultdict(list)
    for place, value in enumerate(values):
        for main, documents in breakdown.counts(value).items():
            counts[ids[main]].append((place, documents))
    return {"column": breakdown.column, "period": breakdown.period, "values": values, "counts": counts}
