"""D-NOC: the start, sweep and MergeTopic phases. Each map step assigns topics; all share the reduce step."""

import time
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from noc_core.models import evidence
from noc_core.models.counts import Counts, Seating
from noc_core.models.evidence import DocumentEvidence, WordEvidence
from noc_core.models.parameters import Parameters
from noc_core.models.sampler import Assignments, build_sampler, count_ngrams, load_counts, seat_counts
from noc_core.models.shard import Shard
from noc_core.randomness import Purpose, generator, kernel_seeds
from noc_core.storage.blocks import pack, unpack
from noc_core.structure.dealing import follow_outline
from noc_core.structure.outline import Outline
from noc_core.structure.passages import cut_passages
from noc_core.training.phases import Phase, Record, Store


@dataclass(frozen=True)
class SweepPlan:
    folder: str
    seed: int
    step: int
    partitions: int  # of the topics, among the reducers
    parameters: Parameters
    shards: list[str]
    tokens: int  # of the corpus
    assignments: list[str]  # [shard], from the step before
    seatings: list[str]  # [partition], from the step before
    sweeps: int = 0
    source: str = ""  # the shared block that a step without sweeps assigns topics from


@dataclass(frozen=True)
class KernelWork:
    seconds: float  # in the kernel
    proposed: int
    accepted: int


@dataclass(frozen=True)
class Merged:
    """A reducer's result. It names the assignments that it counted, so the driver can match the two."""

    assignments: list[str]
    documents: DocumentEvidence | None = None
    words: WordEvidence | None = None
    seating: str | None = None


def map_start(store: Store, plan: SweepPlan, unit: int) -> Iterator[Record]:
    return _follow_outline(store, plan, unit, None)


def map_merge(store: Store, plan: SweepPlan, unit: int) -> Iterator[Record]:
    return _follow_outline(store, plan, unit, store.get(Assignments, plan.assignments[unit]))


def map_sweep(store: Store, plan: SweepPlan, unit: int) -> Iterator[Record]:
    shard, random = open_shard(store, plan, unit)
    assignments = deepcopy(store.get(Assignments, plan.assignments[unit]))
    seatings = (store.get(Seating, name, shared=True) for name in plan.seatings)
    sampler = build_sampler(
        shard, plan.parameters, load_counts(shard, plan.parameters, seatings), assignments
    )
    began = time.perf_counter()
    for seed in kernel_seeds(random, plan.sweeps):
        moves = sampler.sweep(seed)
    yield Record("effort", f"{unit:06}", pack(KernelWork(time.perf_counter() - began, *moves)))
    del sampler
    yield from emit_counts(store, plan, unit, shard, assignments, random)


def reduce_counts(store: Store, plan: SweepPlan, key: str, records: list[Record]) -> list[Record]:
    if key == "effort":
        return records
    assignments = [record.origin for record in records]
    if key == "documents":
        documents = evidence.total([unpack(DocumentEvidence, record.payload) for record in records])
        return [Record("merged", key, pack(Merged(assignments, documents=documents)))]
    counts = Counts.total([unpack(Counts, record.payload) for record in records])
    parameters = plan.parameters
    seeds = kernel_seeds(generator(plan.seed, plan.step, Purpose.SEATING), len(parameters.tree))
    seating, discount_factors = seat_counts(counts, parameters, seeds)
    name = store.put(f"{plan.folder}/{key}", seating, shared=True)
    merged = Merged(assignments, words=WordEvidence.of(seating, discount_factors, parameters), seating=name)
    return [Record("merged", key, pack(merged))]


def open_shard(store: Store, plan: SweepPlan, unit: int) -> tuple[Shard, np.random.Generator]:
    """Each passage has its own mix. With one for a whole book, nothing would hold its topics apart."""
    shard = store.get(Shard, plan.shards[unit])
    shard = replace(shard, documents=cut_passages(shard.documents, plan.tokens))
    return shard, generator(plan.seed, plan.step, Purpose.SHARD, unit)


def _follow_outline(store: Store, plan: SweepPlan, unit: int, before: Assignments | None) -> Iterator[Record]:
    shard, random = open_shard(store, plan, unit)
    outline = store.get(Outline, plan.source, shared=True)
    assignments = follow_outline(outline, unit, shard.documents, before, plan.parameters.kind, random)
    yield from emit_counts(store, plan, unit, shard, assignments, random)


def emit_counts(
    store: Store,
    plan: SweepPlan,
    unit: int,
    shard: Shard,
    assignments: Assignments,
    random: np.random.Generator,
) -> Iterator[Record]:
    # The name holds a digest, so it ties these counts to this attempt's assignments.
    name = store.put(f"{plan.folder}/assignments-{unit:06}", assignments)
    yield Record(
        "documents",
        name,
        pack(DocumentEvidence.of(shard.documents, assignments, plan.parameters, random)),
    )
    counts = count_ngrams(shard, plan.parameters, assignments)
    partitions = counts.ngrams.topics() % plan.partitions
    for partition in range(plan.partitions):
        yield Record(f"seating-{partition}", name, pack(counts.select(partitions == partition)))


START = Phase("start", SweepPlan, map_start, reduce_counts)
SWEEP = Phase("sweep", SweepPlan, map_sweep, reduce_counts)
MERGE_TOPICS = Phase("merge_topics", SweepPlan, map_merge, reduce_counts)
