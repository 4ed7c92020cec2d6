"""A stream of documents, cut into batches that a model can work on in bounded memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from noc_core.analysis.inference import encode
from noc_core.corpus.documents import Document
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.tokeniser import Tokeniser
from noc_core.models.model import Model

# Large, since setting a batch up has a cost that follows the model's size.
BATCH_DOCUMENTS = 4000
BATCH_TOKENS = 250_000


@dataclass(frozen=True)
class DocumentBatch:
    documents: list[Document]
    runs: list[list[list[str]]]  # [document][run][word], with the words that the model lacks
    encoded: EncodedDocuments  # without them; it may have no words at all


def document_batches(model: Model, documents: Iterable[Document]) -> Iterator[DocumentBatch]:
    tokeniser = Tokeniser(model.stop_words)
    word_ids = {word: number for number, word in enumerate(model.vocabulary)}
    held, runs, tokens = [], [], 0
    for document in documents:
        held.append(document)
        runs.append(tokeniser.runs(document))
        # A text takes memory even if none of it is words.
        tokens += max(sum(map(len, runs[-1])), len(document.text or "") // 100)
        if len(held) >= BATCH_DOCUMENTS or tokens >= BATCH_TOKENS:
            yield DocumentBatch(held, runs, encode(runs, word_ids))
            held, runs, tokens = [], [], 0
    if held:
        yield DocumentBatch(held, runs, encode(runs, word_ids))
