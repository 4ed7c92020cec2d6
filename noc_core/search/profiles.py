"""Tells how near a text lies to a topic, by the words that set the topic's documents apart."""

import numpy as np
from scipy import sparse

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.matrices import count_by_row, largest_places, paired_products, product, unit_rows
from noc_core.model.model import Model
from noc_core.portable_math import log
from noc_core.search.query import parse_query
from noc_core.topics.catalogue import catalogue_of


class Profiles:
    """A topic stands for its whole subtree. Nearness is a cosine, from 0 to 1."""

    def __init__(self, model: Model) -> None:
        catalogue = catalogue_of(model)
        users = sparse.coo_matrix(product(catalogue.tree.subtrees(), catalogue.word_documents))
        documents = catalogue.tree.subtree_sums(catalogue.documents) + 1
        usual = (np.asarray(catalogue.word_documents.sum(axis=0)).ravel() + 0.5) / documents[0]
        shares = (users.data - 0.5).clip(0) / documents[users.row]  # one user may be chance
        # The square root keeps the few commonest words from deciding alone.
        users.data = np.sqrt(shares * log((shares / usual[users.col]).clip(1)))
        self._topics, self._rarities = unit_rows(users), -log(usual.clip(max=1))

    def vectors(self, documents: EncodedDocuments) -> sparse.csr_matrix:
        held = count_by_row(documents.words, documents.token_starts(), len(self._rarities))
        return unit_rows(
            sparse.csr_matrix((self._rarities[held.indices], held.indices, held.indptr), held.shape)
        )

    def nearness(self, documents: EncodedDocuments, topics: Array) -> Array:
        """Compares each document with its own one of the topics."""
        return paired_products(self._topics, self.vectors(documents), topics, np.arange(len(topics)))

    def nearness_to_all(self, document: EncodedDocuments) -> Array:
        return product(self._topics, self.vectors(document).toarray()[0])


def profiles_of(model: Model) -> Profiles:
    """Builds them once for each model."""
    if Profiles not in model.derived:
        model.derived[Profiles] = Profiles(model)
    return model.derived[Profiles]


def nearest_topics(model: Model, text: str, top: int) -> list[tuple[int, float]]:
    """Gives the ids and scores of the nearest topics, without those that have nothing of the text."""
    query, catalogue = parse_query(model, text), catalogue_of(model)
    scores, ids = profiles_of(model).nearness_to_all(query.encoded), catalogue.ids
    if query.nearness is not None:
        meant = np.zeros(len(ids))
        np.maximum.at(meant, catalogue.shown_as, query.nearness)
        meant[0] = 0  # the root stands for dropped topics too
        scores = (scores + meant) / 2
    return [(ids[topic], float(scores[topic])) for topic in largest_places(scores, top) if scores[topic] > 0]
