"""The first job of a retrain, in which the passages draw their topics under the last model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.passages import Passages, cut_passages
from noc_core.corpus.shard import Shard
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.model_predictor import predictor_of
from noc_core.jobs.phases import Phase, Record, Workspace
from noc_core.jobs.search_phases import SearchPlan, reduce_region, sample_by_tokens
from noc_core.jobs.sweep_phases import SweepPlan, close_shard, open_shard, reduce_counts
from noc_core.model.model import Model
from noc_core.randomness import Purpose
from noc_core.sampling.sampler import Assignments

LEAST_CONCENTRATION = 5.0


def draw_topics(model: Model, documents: EncodedDocuments, random: np.random.Generator) -> Assignments:
    """The model holds an old document's own n-grams, which lead it back to its topics."""
    # With a small beta, a document would stay in whichever branch its first words point to.
    hyper = model.parameters.hyper
    hyper = replace(hyper, choice_concentrations=hyper.choice_concentrations.clip(LEAST_CONCENTRATION))
    loosened = replace(model, parameters=replace(model.parameters, hyper=hyper))
    drawn = DocumentFitter(predictor_of(loosened), documents).fit(int(random.integers(2**63)))
    return Assignments(drawn.topics, drawn.links)


def map_warm_start(workspace: Workspace, plan: SweepPlan, unit: int) -> Iterator[Record]:
    shard, random = open_shard(workspace, plan, unit)
    assignments = draw_topics(workspace.get(Model, plan.source, shared=True), shard.documents, random)
    yield from close_shard(workspace, plan, unit, shard, assignments)


def map_pinned_outline(workspace: Workspace, plan: SearchPlan, unit: int) -> Iterator[Record]:
    """A cold search uses the last model only to start the leaves that edits rest on."""
    documents = cut_passages(workspace.get(Shard, plan.shards[unit]).documents, plan.tokens)
    last = workspace.get(Model, plan.source, shared=True)
    topics = draw_topics(last, documents, plan.random(Purpose.SHARD, unit)).topics
    return sample_by_tokens(workspace, plan, unit, Passages.of(documents), topics)


PINNED_OUTLINE = Phase("pinned_outline", SearchPlan, map_pinned_outline, reduce_region)
WARM_START = Phase("warm_start", SweepPlan, map_warm_start, reduce_counts)
