"""Numbers the n-grams of some documents, so that a sweep indexes arrays and never hashes."""

from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.ngrams import Ngrams
from noc_core.storage.schema import stored_as


@stored_as("shard")
@dataclass(frozen=True)
class Shard:
    documents: EncodedDocuments
    ngrams: Ngrams  # all under topic 0
    grams: Array  # [token, context length]: the n-gram that ends at the token, or -1

    @classmethod
    def of(cls, documents: EncodedDocuments, order: int) -> "Shard":
        documents = documents.cut_runs() if order > 1 else documents.cut_runs(1)
        links = documents.places() > 0
        return cls(documents, *Ngrams.number(np.zeros_like(documents.words), documents.words, links, order))
