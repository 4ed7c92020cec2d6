"""Picks documents by their content, so that each is picked again whatever else the corpus holds."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.reading.documents import Document
from noc_core.storage.schema import stored_as

MOST_HELD_OUT = 0.05
FEWEST_DOCUMENTS = 100  # a smaller corpus has none to spare


@stored_as("lottery")
@dataclass(frozen=True)
class HashSample:
    """Holds the documents with the lowest content hashes, which lie between 0 and 1."""

    documents: EncodedDocuments
    hashes: Array  # [document]

    @classmethod
    def join(cls, parts: Sequence["HashSample"]) -> "HashSample":
        """Sorts the documents by hash, and keeps one copy of each text."""
        hashes = np.concatenate([part.hashes for part in parts])
        joined = cls(EncodedDocuments.concatenate([part.documents for part in parts]), hashes)
        return joined.select(np.unique(hashes, return_index=True)[1])

    def select(self, documents: Array) -> "HashSample":
        return HashSample(self.documents.select(documents), self.hashes[documents])


def content_hash(document: Document) -> float:
    """This rule must stay: another would test a store's old versions on what they were trained on."""
    text = json.dumps(document.runs) if document.runs is not None else (document.text or "")
    # Saving the file with other line ends must not make its documents new.
    content = " ".join(text.split()).encode(errors="surrogatepass")
    return (int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), "big") >> 11) / 2**53


def share_to_hold_out(wanted: int, documents: int) -> float:
    return min(wanted / documents, MOST_HELD_OUT) if documents >= FEWEST_DOCUMENTS else 0.0
