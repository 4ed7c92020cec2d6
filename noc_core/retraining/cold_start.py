"""Opens a cold chain in which the leaves that edits rest on start with their own passages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from noc_core.arrays import Array
from noc_core.corpus.passages import Passages, cut_passages
from noc_core.corpus.shard import Shard
from noc_core.jobs.outline_phase import OutlinePlan, ProposalSummary, reduce_surveys, survey_shard
from noc_core.jobs.phases import Phase, Record, Workspace
from noc_core.jobs.sweep_phases import START
from noc_core.jobs.warm_phase import draw_topics
from noc_core.model.model import Model
from noc_core.model.parameters import Hyperparameters, Parameters
from noc_core.randomness import Purpose, generator
from noc_core.retraining.translation import translate_model
from noc_core.storage.blocks import pack, unpack
from noc_core.training.chain import Chain, StepInput
from noc_core.training.run import ChainState, step_folder
from noc_core.tree_search.passage_sample import PassageSample
from noc_core.tree_search.search import FROM_NOTHING


@dataclass(frozen=True)
class PinnedPlan:
    search: OutlinePlan  # with the last model's tree
    model: str


def map_shard(workspace: Workspace, plan: PinnedPlan, unit: int) -> Iterator[Record]:
    search, last = plan.search, workspace.get(Model, plan.model, shared=True)
    documents = cut_passages(workspace.get(Shard, search.shards[unit]).documents, search.tokens)
    passages, random = Passages.of(documents), generator(search.settings.seed, 0, Purpose.SHARD, unit)
    leaves = passages.main_leaves(draw_topics(last, documents, random).topics, last.parameters.tree)
    leaves = np.where(np.isin(leaves, search.pins.leaves), leaves, 0).clip(0)
    record = survey_shard(search, unit, documents, leaves[passages.owners()])
    # All other passages start as one group, under the root's number, as they do in any cold chain.
    survey = unpack(PassageSample, record.payload)
    yield Record(record.key, record.origin, pack(replace(survey, leaves=survey.leaves.clip(0))))


def reduce_shards(
    workspace: Workspace, plan: PinnedPlan, key: str, records: list[Record]
) -> Iterator[Record]:
    return reduce_surveys(workspace, plan.search, key, records)


PINNED_OUTLINE = Phase("pinned_outline", PinnedPlan, map_shard, reduce_shards)


class PinnedChain(Chain):
    def start_pinned(self, last: Model, pinned: Array) -> ChainState:
        """The last model only places passages, so it may be of any kind and shape."""
        run, corpus, settings, old = self._run, self._corpus, self._settings, last.parameters
        search = self._search(0, None, np.append(pinned, self._unplaced), FROM_NOTHING)
        search = replace(search, tree=old.tree, sizes=old.tree.path_products(old.weights))
        name = run.workspace.put(
            f"{step_folder(0)}/model", translate_model(last, corpus.vocabulary), shared=True
        )
        result = run.launch(PINNED_OUTLINE, PinnedPlan(search, name), len(search.shards))
        found = unpack(ProposalSummary, result.under("outline")[0].payload)
        run.note(PINNED_OUTLINE, result, **found.figures)
        base = np.sqrt(corpus.word_counts)
        switches = np.zeros((len(base), 2), np.int64) if settings.kind.switched else None
        parameters = Parameters(
            model=settings.model,
            tree=found.tree,
            weights=found.weights,
            base=base / base.sum(),
            switches=switches,
            hyper=Hyperparameters.initial(settings),
        )
        return self._step(START, StepInput(0, parameters, found.pinned), source=found.name)
