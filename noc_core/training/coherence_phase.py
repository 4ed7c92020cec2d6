"""Counts the documents that hold each pair of top words, so the model can be scored without its corpus."""

from collections.abc import Iterator
from dataclasses import dataclass

from noc_core.analysis.coherence import count_documents
from noc_core.arrays import Array, Tally
from noc_core.models.shard import Shard
from noc_core.storage.blocks import pack, unpack
from noc_core.training.phases import Phase, Record, Store


@dataclass(frozen=True)
class CoherencePlan:
    shards: list[str]
    pairs: Array


def map_shard(store: Store, plan: CoherencePlan, unit: int) -> Iterator[Record]:
    documents = store.get(Shard, plan.shards[unit]).documents
    yield Record("pairs", f"{unit:06}", pack(count_documents(documents, plan.pairs)))


def reduce_pairs(store: Store, plan: CoherencePlan, key: str, records: list[Record]) -> Iterator[Record]:
    yield Record(key, "", pack(Tally.total([unpack(Tally, record.payload) for record in records])))


COHERENCE = Phase("coherence", CoherencePlan, map_shard, reduce_pairs)
