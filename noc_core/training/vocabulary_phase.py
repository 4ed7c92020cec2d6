"""Tokenises the input into chunks and counts its words; or only takes its fingerprint, for a resumed run."""

import hashlib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.documents import repeated_id
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.lottery import lot_of
from noc_core.corpus.readers import Document, ReadOptions, read_documents
from noc_core.corpus.tokeniser import Tokeniser
from noc_core.errors import InputError
from noc_core.storage import files
from noc_core.storage.blocks import pack, unpack
from noc_core.training.phases import Phase, Record, Store, pass_on

CHUNK_TOKENS = 250_000
SAMPLE_TEXTS = 50
MAX_VOCABULARY = 2_000_000


@dataclass(frozen=True)
class VocabularyPlan:
    folder: str
    groups: list[list[list[str]]]  # [unit][file](path, the name in its default ids)
    options: ReadOptions
    stop_words: list[str]
    min_count: int | None
    partitions: int
    draws_lots: bool = False


@dataclass(frozen=True)
class Chunk:
    words: list[str]
    documents: EncodedDocuments  # by the chunk's own word ids; none is empty
    lots: Array  # [document]: see `Lottery`


@dataclass(frozen=True)
class ChunkSummary:
    name: str
    documents: int
    empty_documents: int
    sample_texts: list[str]


@dataclass(frozen=True)
class Census:
    """One partition's share of a chunk's words and document ids."""

    word_counts: dict[str, int]
    ids: list[list[str]]  # (id, place)
    tokens: int  # of the whole chunk


def map_fingerprint(store: Store, plan: VocabularyPlan, unit: int) -> Iterator[Record]:
    digests = b""
    for path, _ in plan.groups[unit]:
        digest = hashlib.sha256()
        with files.open_binary(path) as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
        digests += digest.digest()
    yield Record("fingerprint", f"{unit:06}", digests)


def map_files(store: Store, plan: VocabularyPlan, unit: int) -> Iterator[Record]:
    tokeniser = Tokeniser(plan.stop_words)
    documents = (
        document for path, name in plan.groups[unit] for document in read_documents(path, plan.options, name)
    )
    for number, first in enumerate(documents):
        batch = _Batch(plan, tokeniser, chain([first], documents))
        origin = f"{unit:06}-{number:06}"
        word_ids: dict[str, int] = defaultdict(count().__next__)
        encoded = EncodedDocuments.of(batch, word_ids.__getitem__)
        chunk = Chunk(list(word_ids), encoded, np.array(batch.lots))
        name = store.put(f"{plan.folder}/chunk-{origin}", chunk)
        summary = ChunkSummary(
            name, len(encoded), len(batch.ids) - len(encoded), [] if number else batch.texts
        )
        yield Record("chunk", origin, pack(summary))

        censuses = [Census({}, [], len(encoded.words)) for _ in range(plan.partitions)]
        for word, tokens in zip(word_ids, np.bincount(encoded.words).tolist(), strict=True):
            censuses[_partition(word, plan)].word_counts[word] = tokens
        for pair in batch.ids:
            censuses[_partition(pair[0], plan)].ids.append(pair)
        for partition, census in enumerate(censuses):
            yield Record(f"census-{partition}", origin, pack(census))
    yield from map_fingerprint(store, plan, unit)


def reduce_census(store: Store, plan: VocabularyPlan, key: str, records: list[Record]) -> list[Record]:
    if not key.startswith("census"):
        return records
    word_counts: Counter[str] = Counter()
    places: dict[str, str] = {}
    tokens = 0
    for record in records:
        census = unpack(Census, record.payload)
        word_counts.update(census.word_counts)
        tokens += census.tokens
        for document_id, place in census.ids:
            if document_id in places:
                raise repeated_id(document_id, place, places[document_id])
            places[document_id] = place
    least = plan.min_count or min(5, 1 + tokens // 20_000)
    kept = {word: occurrences for word, occurrences in word_counts.items() if occurrences >= least}
    check_vocabulary_size(len(kept))
    return [Record("words", key, pack(Census(kept, [], tokens)))]


def check_vocabulary_size(words: int) -> None:
    if words > MAX_VOCABULARY:
        raise InputError(f"The vocabulary is over the limit of {MAX_VOCABULARY:,} words. Raise --min-count.")


class _Batch:
    """The runs of the next documents, up to a chunk's worth. Keeping none spares the garbage collector."""

    def __init__(self, plan: VocabularyPlan, tokeniser: Tokeniser, documents: Iterator[Document]) -> None:
        self._plan, self._tokeniser, self._documents = plan, tokeniser, documents
        self.ids: list[list[str]] = []
        self.lots: list[float] = []
        self.texts: list[str] = []

    def __iter__(self) -> Iterator[list[list[str]]]:
        size = 0
        for document in self._documents:
            self.ids.append([document.id, document.place])
            if document.text and len(self.ids) <= SAMPLE_TEXTS:
                self.texts.append(document.text[:2000])
            if runs := self._tokeniser.runs(document):
                if self._plan.draws_lots:
                    self.lots.append(lot_of(document))
                yield runs
            size += 1 + sum(map(len, runs))
            if size >= CHUNK_TOKENS:
                return


def _partition(text: str, plan: VocabularyPlan) -> int:
    return zlib.crc32(text.encode(errors="replace")) % plan.partitions


VOCABULARY = Phase("vocabulary", VocabularyPlan, map_files, reduce_census)
FINGERPRINT = Phase("fingerprint", VocabularyPlan, map_fingerprint, pass_on)
