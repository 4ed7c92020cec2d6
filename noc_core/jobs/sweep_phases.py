"""D-NOC: the start, sweep and MergeTopic phases. Each map step assigns topics; all end in the same way."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from noc_core.arrays import Tally
from noc_core.baselines.bigrams import split_shared_bigrams
from noc_core.jobs.phases import Phase, Record, Workspace, total_of
from noc_core.jobs.search_phases import SearchPlan, place_shard, reduce_region, sample_by_tokens
from noc_core.jobs.shard_passages import OpenShard, Shards
from noc_core.model.counts import Counts
from noc_core.model.parameters import Parameters
from noc_core.randomness import Purpose, generator, kernel_seeds
from noc_core.sampling.restaurants import Restaurants
from noc_core.sampling.sampler import Assignments, build_sampler, count_ngrams, load_counts
from noc_core.sampling.shared_counts import SharedCounts, least_shared
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics, total
from noc_core.storage.blocks import pack
from noc_core.tree_search.assign_tokens import follow_proposal
from noc_core.tree_search.proposal import TreeProposal


@dataclass(frozen=True)
class SweepPlan:
    folder: str
    seed: int
    step: int
    bounds: list[int]  # [partition + 1]: its first topic
    parameters: Parameters
    shards: Shards
    assignments: list[str]  # [shard], from the step before
    counts: list[str]  # [partition], from the step before
    sweeps: int = 0
    source: str = ""  # the shared block of an earlier model, for a warm start
    proposal: TreeProposal | None = None  # to move the tokens into, after the sweeps
    search: SearchPlan | None = None  # to sample their passages for, after that

    @property
    def least_shared(self) -> int:
        return least_shared(self.shards.tokens, len(self.shards))

    @property
    def sums(self) -> int:
        """Counts the reducers' results: one for the documents, and one or two for each partition."""
        return 1 + (len(self.bounds) - 1) * (2 if self.parameters.kind.shared_bigrams else 1)

    @cached_property
    def parameters_after(self) -> Parameters:
        if self.proposal is None:
            return self.parameters
        return self.parameters.with_tree(self.proposal.tree, self.proposal.weights())


@dataclass(frozen=True)
class KernelWork:
    seconds: float  # in the kernel
    proposed: int
    accepted: int


@dataclass(frozen=True)
class Merged:
    """A reducer's result names the assignments that it counted, so the driver can match the two."""

    assignments: list[str]
    documents: DocumentStatistics | None = None
    words: WordStatistics | None = None
    counts: str | None = None


def map_start(workspace: Workspace, plan: SweepPlan, unit: int) -> Iterator[Record]:
    return close_shard(workspace, plan, unit, plan.shards.open(workspace, unit), None)


def map_merge(workspace: Workspace, plan: SweepPlan, unit: int) -> Iterator[Record]:
    opened = plan.shards.open(workspace, unit)
    return close_shard(workspace, plan, unit, opened, workspace.get(Assignments, plan.assignments[unit]))


def map_sweep(workspace: Workspace, plan: SweepPlan, unit: int) -> Iterator[Record]:
    opened, random = plan.shards.open(workspace, unit), generator(plan.seed, plan.step, Purpose.SHARD, unit)
    assignments = workspace.get(Assignments, plan.assignments[unit])
    parts = (workspace.get(SharedCounts, name, shared=True) for name in plan.counts)
    own = assignments if plan.least_shared > 1 else None
    counts = load_counts(opened.shard, plan.parameters, parts, own)
    sampler = build_sampler(opened.shard, plan.parameters, counts, assignments)
    began = time.perf_counter()
    for seed in kernel_seeds(random, plan.sweeps):
        moves = sampler.sweep(seed)
    yield Record("effort", f"{unit:06}", pack(KernelWork(time.perf_counter() - began, *moves)))
    del sampler, counts
    yield from close_shard(workspace, plan, unit, opened, assignments)


def reduce_counts(workspace: Workspace, plan: SweepPlan, key: str, records: list[Record]) -> list[Record]:
    if key == "effort":
        return records
    if key.startswith(("region", "placement")):
        assert plan.search is not None
        return reduce_region(workspace, plan.search, key, records)
    assignments = [record.origin for record in records]
    if key == "documents":
        merged = Merged(assignments, documents=total_of(DocumentStatistics, records, total))
    elif key.startswith("buddies"):
        merged = Merged(assignments, words=WordStatistics.of_buddies(total_of(Tally, records, Tally.total)))
    else:
        parameters = plan.parameters_after
        seeds = kernel_seeds(generator(plan.seed, plan.step, Purpose.SEATING), len(parameters.tree))
        seated = Restaurants.draw(total_of(Counts, records, Counts.total), parameters, seeds)
        shared = SharedCounts.of(seated, parameters.kind, plan.least_shared)
        name = workspace.put(f"{plan.folder}/{key}", shared, shared=True)
        merged = Merged(assignments, words=WordStatistics.of(seated, parameters.kind), counts=name)
    return [Record("merged", key, pack(merged))]


def close_shard(
    workspace: Workspace, plan: SweepPlan, unit: int, opened: OpenShard, assignments: Assignments | None
) -> Iterator[Record]:
    """Its random numbers are its own, so a later job can do the same from the stored assignments."""
    shard = opened.shard
    if plan.proposal or plan.search:
        passages = opened.passages()
    if plan.proposal:
        placed = place_shard(workspace, plan.proposal, unit, passages)
        random = generator(plan.seed, plan.step, Purpose.DEALING, unit)
        assignments = follow_proposal(
            plan.proposal, placed, shard.documents, assignments, plan.parameters, random
        )
    assert assignments is not None
    if plan.search:
        yield from sample_by_tokens(workspace, plan.search, unit, passages, assignments)
    parameters, random = plan.parameters_after, generator(plan.seed, plan.step, Purpose.COUNTING, unit)
    # The name holds a digest, so it ties these counts to this attempt's assignments.
    name = workspace.put(f"{plan.folder}/assignments-{unit:06}", assignments)
    statistics = DocumentStatistics.of(shard.documents, assignments, parameters, random)
    yield Record("documents", name, pack(statistics))
    counts = count_ngrams(shard, parameters, assignments)
    for partition, part in enumerate(counts.split(plan.bounds)):
        yield Record(f"topics-{partition:04}", name, pack(part))
    for partition, bigrams in enumerate(split_shared_bigrams(parameters.kind, counts, len(plan.bounds) - 1)):
        yield Record(f"buddies-{partition}", name, pack(bigrams))


START = Phase("start", SweepPlan, map_start, reduce_counts)
SWEEP = Phase("sweep", SweepPlan, map_sweep, reduce_counts)
MERGE_TOPICS = Phase("merge_topics", SweepPlan, map_merge, reduce_counts)
