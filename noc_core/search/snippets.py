"""Shows where a document that was found holds the query."""

from collections.abc import Sequence

import numpy as np

from noc_core.arrays import Array
from noc_core.inference.batches import DocumentBatch
from noc_core.search.excerpts import best_excerpts
from noc_core.search.matching import count_missing
from noc_core.search.postings import Postings, mark_tokens
from noc_core.search.query import Query, Words
from noc_core.text.spelling import Speller


def snippets(query: Query, texts: Sequence[str]) -> list[str]:
    """Gives each text's first excerpt with most of the query's phrases, and then of its words."""
    known = Words(query.text_rules, list(dict.fromkeys(query.words)))

    def merits(batch: DocumentBatch, owners: Array) -> Array:
        postings = Postings.of(batch.encoded, mark_tokens(batch, Speller(query.text_rules)))
        hits = [postings.hits(known.vocabulary.index(word)) for word in query.words]
        held = sum(np.bincount(each.documents, minlength=len(owners)) > 0 for each in hits)
        return held - (len(hits) + 1) * count_missing(query.marks, hits, len(owners))

    return best_excerpts(known, texts, merits)
