"""Deals the chunks' documents out to shards, and finds the bridges."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from noc_core.arrays import Array, rows_by_group, split_keys
from noc_core.corpus.hash_sample import HashSample
from noc_core.corpus.shard import Shard
from noc_core.jobs.chunk_meaning import KeyedVectors, join_vectors
from noc_core.jobs.embed_phase import Spans
from noc_core.jobs.phases import Phase, Record, Workspace, total_of
from noc_core.jobs.vocabulary_phase import Chunk
from noc_core.meaning.cache import VectorCache
from noc_core.phrases.bridges import WordPairs
from noc_core.storage.blocks import pack, unpack
from noc_core.text.lexicon import Lexicon
from noc_core.text.spelling import WordIndex
from noc_core.text.surface import SurfaceText, Tokens
from noc_core.text.text_rules import TextRules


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
    hash_sample_share: float
    held_out_share: float | None  # None takes no hash sample
    chunk_numbers: Array
    dimensions: int  # of the vectors, if there are any
    cache: VectorCache | None
    span_slices: list[str]  # each is one more unit, after the chunks

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.text_rules, self.vocabulary)

    @cached_property
    def form_numbers(self) -> dict[str, int]:
        return {form: number for number, form in enumerate(self.lexicon.forms)}


@dataclass(frozen=True)
class ShardSummary:
    name: str
    surface: str
    documents: int


def map_unit(workspace: Workspace, plan: ShardPlan, unit: int) -> Iterator[Record]:
    return (map_chunk if unit < len(plan.chunks) else map_cached)(workspace, plan, unit)


def map_cached(workspace: Workspace, plan: ShardPlan, unit: int) -> Iterator[Record]:
    """Sends a range of the cache's vectors to the shards, and stores them as one table for the next time."""
    assert plan.cache is not None
    spans, origin = workspace.get(Spans, plan.span_slices[unit - len(plan.chunks)]), f"{unit:08}"
    table = plan.cache.gather(np.unique(spans.keys))
    yield Record("cached", origin, plan.cache.put(table).encode())
    chunks, documents = split_keys(spans.places)
    places = np.array(plan.first_documents)[plan.chunk_numbers.searchsorted(chunks)] + documents
    for shard, rows in enumerate(rows_by_group(places % plan.shards, plan.shards)):
        if len(rows):
            yield Record(
                f"vectors-{shard:06}", origin, pack(KeyedVectors.of_table(table.only(spans.keys[rows])))
            )


def map_chunk(workspace: Workspace, plan: ShardPlan, unit: int) -> Iterator[Record]:
    chunk, origin = workspace.get(Chunk, plan.chunks[unit]), f"{unit:08}"
    numbers = np.array([plan.form_numbers.get(plan.index.read(form), -1) for form in chunk.forms])
    surface = replace(chunk.surface, forms=chunk.surface.look_up(numbers))
    tokens = Tokens(surface, plan.lexicon.terms)
    documents = tokens.documents()
    kept = np.flatnonzero(np.diff(documents.document_starts))
    if plan.held_out_share is not None:
        drawn = kept[chunk.hashes[kept] < max(plan.hash_sample_share, plan.held_out_share)]
        yield Record("hash_sample", origin, pack(HashSample(documents, chunk.hashes).select(drawn)))
        held_out = chunk.hashes[kept] < plan.held_out_share
        yield Record("held_out", origin, b"%d" % held_out.sum())
        kept = kept[~held_out]
    places = kept + plan.first_documents[unit]
    # Dealing in turn gives every shard the same themes, however the corpus is sorted.
    for shard, rows in enumerate(rows_by_group(places % plan.shards, plan.shards)):
        if len(rows):
            yield Record(f"shard-{shard:06}", origin, pack(surface.select(kept[rows])))
            if chunk.meaning:
                yield Record(f"vectors-{shard:06}", origin, pack(chunk.meaning.select(kept[rows])))
    if plan.order > 1:
        pairs = WordPairs.of(tokens, plan.lexicon.terms)
        for partition, rows in enumerate(rows_by_group(pairs.partitions(plan.partitions), plan.partitions)):
            yield Record(f"pairs-{partition}", origin, pack(pairs.select(rows)))


def reduce_shard(workspace: Workspace, plan: ShardPlan, key: str, records: list[Record]) -> Iterator[Record]:
    label = f"{plan.folder}/{key}"
    if key in ("held_out", "cached"):
        yield from records
    elif key.startswith("vectors"):
        embeddings = join_vectors(
            [unpack(KeyedVectors, record.payload) for record in records], plan.dimensions
        )
        if len(embeddings.starts) > 1:  # or all its documents were left out, and there is no such shard
            yield Record("embeddings", key, workspace.put(label, embeddings).encode())
    elif key == "hash_sample":
        hash_sample = HashSample.join([unpack(HashSample, record.payload) for record in records])
        yield Record(key, "", workspace.put(f"{plan.folder}/lottery", hash_sample).encode())
    elif key.startswith("pairs"):
        pairs = total_of(WordPairs, records, WordPairs.total)
        yield Record("bridges", key, workspace.put(label, pairs.bridges(plan.word_counts)).encode())
    else:
        surface = SurfaceText.concatenate([unpack(SurfaceText, record.payload) for record in records])
        documents = Tokens(surface, plan.lexicon.terms).documents()
        name = workspace.put(label, Shard.of(documents, plan.order))
        surface_name = workspace.put(f"{label}-wording", surface)
        yield Record("shard", key, pack(ShardSummary(name, surface_name, len(documents))))


SHARDS = Phase("shards", ShardPlan, map_unit, reduce_shard)
