"""Deals the chunks' documents out to shards."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.lottery import Lottery
from noc_core.models.shard import Shard
from noc_core.storage.blocks import pack, unpack
from noc_core.training.phases import Phase, Record, Store
from noc_core.training.vocabulary_phase import Chunk


@dataclass(frozen=True)
class ShardPlan:
    folder: str
    chunks: list[str]
    first_documents: list[int]  # [chunk]: its first document's place in the corpus
    vocabulary: list[str]
    shards: int
    order: int
    lottery_share: float
    held_out_share: float | None  # None draws no lottery

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary)}


@dataclass(frozen=True)
class ShardSummary:
    name: str
    documents: int


def map_chunk(store: Store, plan: ShardPlan, unit: int) -> Iterator[Record]:
    chunk = store.get(Chunk, plan.chunks[unit])
    documents = chunk.documents.translate(np.array([plan.word_ids.get(word, -1) for word in chunk.words]))
    kept = np.flatnonzero(np.diff(documents.document_starts))
    if plan.held_out_share is not None:
        drawn = kept[chunk.lots[kept] < max(plan.lottery_share, plan.held_out_share)]
        yield Record("lottery", f"{unit:08}", pack(Lottery(documents, chunk.lots).select(drawn)))
        held_out = chunk.lots[kept] < plan.held_out_share
        yield Record("held_out", f"{unit:08}", b"%d" % held_out.sum())
        kept = kept[~held_out]
    places = kept + plan.first_documents[unit]
    # Dealing in turn gives every shard the same themes, however the corpus is sorted.
    for shard in np.unique(places % plan.shards):
        yield Record(
            f"shard-{shard:06}", f"{unit:08}", pack(documents.select(kept[places % plan.shards == shard]))
        )


def reduce_shard(store: Store, plan: ShardPlan, key: str, records: list[Record]) -> Iterator[Record]:
    if key == "held_out":
        yield from records
    elif key == "lottery":
        lottery = Lottery.join([unpack(Lottery, record.payload) for record in records])
        yield Record(key, "", store.put(f"{plan.folder}/{key}", lottery).encode())
    else:
        documents = EncodedDocuments.concatenate(
            [unpack(EncodedDocuments, record.payload) for record in records]
        )
        name = store.put(f"{plan.folder}/{key}", Shard.of(documents, plan.order))
        yield Record("shard", key, pack(ShardSummary(name, len(documents))))


SHARDS = Phase("shards", ShardPlan, map_chunk, reduce_shard)
