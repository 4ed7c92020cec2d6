"""Embeds the spans that the cache lacks. The vocabulary job lists them, and the shard job deals them out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from noc_core.arrays import Array, rows_by_group
from noc_core.jobs.phases import Phase, Record, Workspace
from noc_core.jobs.shipping import ShippedEmbedder
from noc_core.meaning.cache import VectorCache, VectorTable
from noc_core.storage.blocks import pack, unpack

UNIT_CHARACTERS = 60_000  # a few seconds of work, which is all that a stopped task loses
SLICE_SPANS = 20_000


@dataclass(frozen=True)
class Spans:
    keys: Array
    texts: list[str]  # empty once they are no longer needed
    places: Array  # (its chunk's number, its document there)

    def partitioned(self, count: int) -> list["Spans"]:
        """Divides them by ranges of keys, as the cache is."""
        return list(map(self.select, rows_by_group((self.keys >> 32) * count >> 31, count)))

    def select(self, rows: Array) -> "Spans":
        texts = [self.texts[row] for row in rows.tolist()] if self.texts else []
        return Spans(self.keys[rows], texts, self.places[rows])


@dataclass(frozen=True)
class SpanLists:
    """Names the blocks into which a reducer has put its spans."""

    slices: list[str]  # all of them, without their texts
    lacking: list[str]  # those to embed, once each
    spans: int
    lacking_spans: int


@dataclass(frozen=True)
class EmbedPlan:
    lacking: list[str]  # [unit]
    embedder: ShippedEmbedder
    cache: VectorCache


def list_spans(workspace: Workspace, folder: str, cache: VectorCache, records: Sequence[Record]) -> Record:
    """Reduces one range of keys."""
    parts = [unpack(Spans, record.payload) for record in records]
    spans = Spans(
        np.concatenate([part.keys for part in parts]),
        list(chain.from_iterable(part.texts for part in parts)),
        np.concatenate([part.places for part in parts]),
    )
    keys, firsts = np.unique(spans.keys, return_index=True)
    is_known = np.zeros(len(keys), bool)
    for table in cache.find(keys):
        is_known[keys.searchsorted(table.keys)] = True
    lacking = firsts[~is_known]

    def put(source: Spans, rows: Array, units: Array) -> list[str]:
        groups = np.split(rows, np.flatnonzero(np.diff(units)) + 1)
        return [workspace.put(f"{folder}/spans", source.select(each)) for each in groups if len(each)]

    order = np.argsort(spans.keys, kind="stable")
    characters = np.cumsum([len(spans.texts[row]) for row in lacking.tolist()])
    lists = SpanLists(
        put(Spans(spans.keys, [], spans.places), order, keys.searchsorted(spans.keys[order]) // SLICE_SPANS),
        put(spans, lacking, characters // UNIT_CHARACTERS),
        len(keys),
        len(lacking),
    )
    return Record("span_lists", records[0].key, pack(lists))


def map_spans(workspace: Workspace, plan: EmbedPlan, unit: int) -> Iterator[Record]:
    spans = workspace.get(Spans, plan.lacking[unit])
    name = plan.cache.put(VectorTable(spans.keys, plan.embedder.open(workspace).embed(spans.texts)))
    yield Record("embedded", f"{unit:08}", name.encode())


EMBED = Phase("embed", EmbedPlan, map_spans, None)
