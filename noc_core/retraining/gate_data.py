"""The ground on which the gate compares two versions: the documents and words that both had."""

from dataclasses import dataclass, replace

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.hash_sample import HashSample
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.predictor import Predictor
from noc_core.model.model import Model

ENOUGH_DOCUMENTS = 20
SAMPLE_DOCUMENTS = 2000
SAMPLE_TOKENS = 200_000


@dataclass(frozen=True)
class GateData:
    """Its documents have the new version's word numbers."""

    held_out: EncodedDocuments  # to score; neither version was trained on them
    sample: EncodedDocuments  # of those that the new version was trained on
    alike: Array  # [document of the sample]: whether it would have been scored, had it been held out

    @classmethod
    def of(cls, hash_sample: HashSample, old: Array, trained_from: float, unseen_below: float) -> "GateData":
        """`old` marks the documents that the current version had too. The limits are content hashes."""
        unseen = hash_sample.hashes < unseen_below
        # Any model beats the current one on a theme that is new, and that gain would hide a loss elsewhere.
        # Only where the corpus has been all but replaced must the new documents serve.
        alike = old | ((old & unseen).sum() < min(ENOUGH_DOCUMENTS, unseen.sum() / 2))
        sample = np.flatnonzero(hash_sample.hashes >= trained_from)[:SAMPLE_DOCUMENTS]
        lengths = np.diff(hash_sample.documents.token_starts())[sample]
        sample = sample[lengths.cumsum() - lengths < SAMPLE_TOKENS]
        select = hash_sample.documents.select
        return cls(select(np.flatnonzero(unseen & alike)), select(sample), alike[sample])

    def condition(self, model: Model, shared: Array) -> Model:
        """Tells the model that a token is of the kind that is scored. `shared` marks the words that are.

        Otherwise it would pay for the chance that it gives a new theme, whose tokens never come up.
        """
        documents, tree = self.sample.cut_runs(), model.parameters.tree
        scored = self.alike[documents.document_of_token()] & shared[documents.words]
        if scored.all() or not scored.any():
            return model
        predictor = Predictor.for_documents(
            model.parameters, model.seatings(), model.settings.ngram, documents
        )
        topics = DocumentFitter(predictor, documents).fit().topics
        # One average document is added to each topic, since the sample may hardly reach a small one.
        length = len(topics) / len(documents)
        inside = tree.subtree_sums(np.bincount(topics, scored, len(tree))) + length * scored.mean()
        tokens = tree.subtree_sums(np.bincount(topics, minlength=len(tree))) + length
        weights = tree.shares_among_siblings(model.parameters.weights * inside / tokens)
        return replace(model, parameters=replace(model.parameters, weights=weights))
