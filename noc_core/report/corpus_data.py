"""What the page shows of a corpus, which is tagged as `noc infer` would tag it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from noc_core.breakdown.counting import Breakdown
from noc_core.inference.batches import document_batches
from noc_core.inference.tagging import tag_batch
from noc_core.model.model import Model
from noc_core.reading.documents import Document
from noc_core.report.breakdown_data import breakdown_data
from noc_core.report.endings import Endings
from noc_core.report.selection import Selection, within_limits
from noc_core.topics.catalogue import catalogue_of


def corpus_data(
    model: Model,
    documents: Iterable[Document],
    full_text: bool,
    breakdown: Breakdown | None,
    workers: int,
    endings: Endings | None = None,
) -> dict[str, Any]:
    """Gives what the page shows of a corpus, whose sizes take the place of the model's own."""
    catalogue = catalogue_of(model)
    selection, sizes = Selection(catalogue, full_text), np.zeros(len(catalogue), int)
    if breakdown:
        documents = breakdown.checked(documents)
    for batch in document_batches(model, within_limits(documents) if full_text else documents, texts=True):
        tags = tag_batch(model, batch, workers)
        sizes += np.bincount(tags.mains, minlength=len(sizes))
        mains, fields = tags.mains.tolist(), dict[str, list[Any]]()
        if breakdown:
            pairs = zip(batch.documents, mains, strict=True)
            fields["cell"] = [breakdown.add(document, [main]) for document, main in pairs]
        if endings:
            fields["ended"] = endings.add(batch.documents, [catalogue.ids[main] for main in mains], workers)
        selection.add(batch, tags, fields)
    entries = selection.entries()
    data = {
        "unit": "document",
        "sizes": dict(zip(catalogue.ids, sizes.tolist(), strict=True)),
        "texts": "whole" if full_text else "excerpts",
        "documents": entries,
    }
    if breakdown:
        counts = breakdown.counts()
        data["breakdown"] = breakdown_data(counts, catalogue)
        for entry in entries:
            entry["cell"] = int(counts.places[entry["cell"]])
    if endings:
        data["went"] = endings.went
    return data
