"""The first job of a retrain, in which the passages draw their topics under the last model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.passages import Passages, cut_passages
from noc_core.corpus.shard import Shard
from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.predictor import Predictor
from noc_core.jobs.phases import Phase, Record, Workspace
from noc_core.jobs.search_phases import SearchPlan, reduce_region, sample_by_tokens
from noc_core.jobs.sweep_phases import SweepPlan, close_shard, open_shard, reduce_counts
from noc_core.model.counts import Seating
from noc_core.model.parameters import Parameters
from noc_core.randomness import Purpose
from noc_core.sampling.sampler import Assignments

LEAST_CONCENTRATION = 5.0


@dataclass(frozen=True)
class SharedModel:
    """The last model as tasks get it, in the new corpus's words."""

    parameters: Parameters
    order: int  # of its n-grams
    seatings: list[str]  # [section]: its shared block


def draw_topics(
    workspace: Workspace, source: str, documents: EncodedDocuments, random: np.random.Generator
) -> Assignments:
    """The model holds an old document's own n-grams, which lead it back to its topics."""
    model = workspace.get(SharedModel, source, shared=True)
    # With a small beta, a document would stay in whichever branch its first words point to.
    hyper = model.parameters.hyper
    hyper = replace(hyper, choice_concentrations=hyper.choice_concentrations.clip(LEAST_CONCENTRATION))
    seatings = (workspace.get(Seating, name, shared=True) for name in model.seatings)
    predictor = Predictor.for_documents(
        replace(model.parameters, hyper=hyper), seatings, model.order, documents
    )
    drawn = DocumentFitter(predictor, documents).fit(int(random.integers(2**63)))
    return Assignments(drawn.topics, drawn.links)


def map_warm_start(workspace: Workspace, plan: SweepPlan, unit: int) -> Iterator[Record]:
    shard, random = open_shard(workspace, plan, unit)
    assignments = draw_topics(workspace, plan.source, shard.documents, random)
    yield from close_shard(workspace, plan, unit, shard, assignments)


def map_pinned_outline(workspace: Workspace, plan: SearchPlan, unit: int) -> Iterator[Record]:
    """A cold search uses the last model only to start the leaves that edits rest on."""
    documents = cut_passages(workspace.get(Shard, plan.shards[unit]).documents, plan.tokens)
    topics = draw_topics(workspace, plan.source, documents, plan.random(Purpose.SHARD, unit)).topics
    return sample_by_tokens(workspace, plan, unit, Passages.of(documents), topics)


PINNED_OUTLINE = Phase("pinned_outline", SearchPlan, map_pinned_outline, reduce_region)
WARM_START = Phase("warm_start", SweepPlan, map_warm_start, reduce_counts)
