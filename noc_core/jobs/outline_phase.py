"""Searches for the tree: from nothing in a job of its own, and later within the jobs that sweep."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from noc_core.arrays import Array, Tally
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.passages import Passages, cut_passages
from noc_core.corpus.shard import Shard
from noc_core.jobs.phases import Phase, Record, Workspace, total_of
from noc_core.model.settings import Settings
from noc_core.portable_math import draw_exponential
from noc_core.randomness import Purpose, generator
from noc_core.storage.blocks import pack
from noc_core.tree import Tree
from noc_core.tree_search.anchors import Pins
from noc_core.tree_search.passage_sample import PassageSample
from noc_core.tree_search.proposal import propose_tree
from noc_core.tree_search.search import Effort

# What one reducer can search in seconds.
SAMPLE_TOKENS = 2_000_000
SAMPLE_DOCUMENTS = 100_000
SURVEY_TOKENS = 16_000_000  # with those that are only summed


@dataclass(frozen=True)
class OutlinePlan:
    folder: str
    step: int
    settings: Settings
    shards: list[str]  # the first few, which are like all the others
    tokens: int  # of the corpus
    share: float  # of those shards' passages, that the sample may hold
    effort: Effort
    tree: Tree | None  # None at the start
    sizes: Array  # [topic]: about its share of the corpus
    pins: Pins


@dataclass(frozen=True)
class ProposalSummary:
    """What the driver learns of an outline."""

    name: str
    tree: Tree
    weights: Array  # [topic]: its share among its siblings
    pinned: Array  # [pin]: its leaf, or -1
    figures: dict[str, Any]


def survey_extent(tokens: int, documents: int, shards: int) -> tuple[int, float]:
    """How many shards to survey, and the share of their passages that the sample may hold."""
    surveyed = min(shards, math.ceil(shards * SURVEY_TOKENS / tokens))
    return surveyed, min(SAMPLE_TOKENS / tokens, SAMPLE_DOCUMENTS / documents) * shards / surveyed


def map_shard(workspace: Workspace, plan: OutlinePlan, unit: int) -> Iterator[Record]:
    documents = workspace.get(Shard, plan.shards[unit]).documents
    yield survey_shard(plan, unit, cut_passages(documents, plan.tokens), None)


def survey_shard(plan: OutlinePlan, unit: int, documents: EncodedDocuments, topics: Array | None) -> Record:
    """The documents are cut into passages, and `topics` are those of their tokens."""
    passages = Passages.of(documents)
    draws = generator(plan.settings.seed, plan.step, Purpose.SAMPLE, unit).random(len(passages))
    leaves, share = None, plan.share
    sampled = draws < share
    if plan.tree is not None and topics is not None:
        leaves = passages.main_leaves(topics, plan.tree)
        if share < 1:
            # A few of its passages seldom pay for a split of a leaf, since the rest must stay behind.
            random = generator(plan.settings.seed, plan.step, Purpose.WHOLE_LEAVES)
            whole = _some_leaves(plan.sizes * (plan.tree.child_counts() == 0), share / 2, random)
            chosen = np.isin(leaves, whole)
            # The sizes are a guess, so what proves far too large is thinned.
            sampled = (draws < share / 2) | (chosen & (draws * chosen.mean() < share))
    return Record("survey", f"{unit:06}", pack(PassageSample.of(unit, passages, leaves, sampled)))


def _some_leaves(sizes: Array, share: float, random: np.random.Generator) -> list[int]:
    """As many as fit in that share of all, drawn by their sizes."""
    leaves, room, chosen = np.flatnonzero(sizes), share * sizes.sum(), []
    for leaf in leaves[np.argsort(draw_exponential(random, len(leaves)) / sizes[leaves], kind="stable")]:
        if sizes[leaf] <= room:
            room -= sizes[leaf]
            chosen.append(leaf)
    return chosen


def reduce_surveys(
    workspace: Workspace, plan: OutlinePlan, key: str, records: list[Record]
) -> Iterator[Record]:
    survey = total_of(PassageSample, records, PassageSample.total)
    random = generator(plan.settings.seed, plan.step, Purpose.SEARCH)
    outline, pinned, figures = propose_tree(survey, plan.tree, plan.settings, plan.effort, plan.pins, random)
    if len(survey.sample.words) == plan.tokens:  # no passage is left to choose its leaf by the counts
        outline = replace(outline, counts=Tally.of(np.zeros(0, np.int64)))
    del survey
    name = workspace.put(f"{plan.folder}/outline", outline, shared=True)
    yield Record("outline", "", pack(ProposalSummary(name, outline.tree, outline.weights(), pinned, figures)))


OUTLINE = Phase("outline", OutlinePlan, map_shard, reduce_surveys)
