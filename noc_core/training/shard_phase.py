"""Deals the chunks' documents out to shards, and finds the bridges."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from noc_core.arrays import Array, rows_by_group
from noc_core.corpus.lexicon import Lexicon
from noc_core.corpus.lottery import Lottery
from noc_core.corpus.spelling import WordIndex
from noc_core.corpus.text_rules import TextRules
from noc_core.corpus.wording import Tokens, Wording
from noc_core.models.shard import Shard
from noc_core.phrases.bridges import WordPairs
from noc_core.storage.blocks import pack, unpack
from noc_core.training.phases import Phase, Record, Workspace, total_of
from noc_core.training.vocabulary_phase import Chunk


@dataclass(frozen=True)
class ShardPlan:
    folder: str
    chunks: list[str]
    first_documents: list[int]  # [chunk]: its first document's place in the corpus
    text_rules: TextRules
    vocabulary: list[str]
    word_counts: Array
    lexicon: Lexicon
    shards: int
    order: int
    partitions: int  # of the pairs of words
    lottery_share: float
    held_out_share: float | None  # None draws no lottery

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.text_rules, self.vocabulary)

    @cached_property
    def form_numbers(self) -> dict[str, int]:
        return {form: number for number, form in enumerate(self.lexicon.forms)}


@dataclass(frozen=True)
class ShardSummary:
    name: str
    wording: str
    documents: int


def map_chunk(workspace: Workspace, plan: ShardPlan, unit: int) -> Iterator[Record]:
    chunk, origin = workspace.get(Chunk, plan.chunks[unit]), f"{unit:08}"
    numbers = np.array([plan.form_numbers.get(plan.index.read(form), -1) for form in chunk.forms])
    wording = replace(chunk.wording, forms=chunk.wording.look_up(numbers))
    tokens = Tokens(wording, plan.lexicon.terms)
    documents = tokens.documents()
    kept = np.flatnonzero(np.diff(documents.document_starts))
    if plan.held_out_share is not None:
        drawn = kept[chunk.lots[kept] < max(plan.lottery_share, plan.held_out_share)]
        yield Record("lottery", origin, pack(Lottery(documents, chunk.lots).select(drawn)))
        held_out = chunk.lots[kept] < plan.held_out_share
        yield Record("held_out", origin, b"%d" % held_out.sum())
        kept = kept[~held_out]
    places = kept + plan.first_documents[unit]
    # Dealing in turn gives every shard the same themes, however the corpus is sorted.
    for shard, rows in enumerate(rows_by_group(places % plan.shards, plan.shards)):
        if len(rows):
            yield Record(f"shard-{shard:06}", origin, pack(wording.select(kept[rows])))
    if plan.order > 1:
        pairs = WordPairs.of(tokens, plan.lexicon.terms)
        for partition, rows in enumerate(rows_by_group(pairs.partitions(plan.partitions), plan.partitions)):
            yield Record(f"pairs-{partition}", origin, pack(pairs.select(rows)))


def reduce_shard(workspace: Workspace, plan: ShardPlan, key: str, records: list[Record]) -> Iterator[Record]:
    label = f"{plan.folder}/{key}"
    if key == "held_out":
        yield from records
    elif key == "lottery":
        lottery = Lottery.join([unpack(Lottery, record.payload) for record in records])
        yield Record(key, "", workspace.put(label, lottery).encode())
    elif key.startswith("pairs"):
        pairs = total_of(WordPairs, records, WordPairs.total)
        yield Record("bridges", key, workspace.put(label, pairs.bridges(plan.word_counts)).encode())
    else:
        wording = Wording.concatenate([unpack(Wording, record.payload) for record in records])
        documents = Tokens(wording, plan.lexicon.terms).documents()
        name = workspace.put(label, Shard.of(documents, plan.order))
        yield Record(
            "shard", key, pack(ShardSummary(name, workspace.put(f"{label}-wording", wording), len(documents)))
        )


SHARDS = Phase("shards", ShardPlan, map_chunk, reduce_shard)
