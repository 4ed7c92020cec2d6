"""The steps of the Markov chain: each plans a job, launches it and gathers its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from noc_core.arrays import Array, sum_by
from noc_core.errors import NocError
from noc_core.jobs.partitions import scale_over_shards, topic_bounds
from noc_core.jobs.phases import JobResult, Phase
from noc_core.jobs.search_phases import DIVIDE, OUTLINE, SearchPlan
from noc_core.jobs.sweep_phases import MERGE_TOPICS, START, SWEEP, KernelWork, Merged, SweepPlan
from noc_core.jobs.warm_phase import PINNED_OUTLINE, WARM_START, SharedModel
from noc_core.model.leaf_words import Calibration
from noc_core.model.model import StreamedModel
from noc_core.model.parameters import Hyperparameters, Parameters
from noc_core.model.seed_use import GuideSeeds
from noc_core.model.settings import Settings
from noc_core.portable_math import entr
from noc_core.randomness import Purpose, generator
from noc_core.sampling import sufficient_statistics, updates
from noc_core.sampling.hyperparameters import draw_hyperparameters, draw_stop_priors
from noc_core.storage.blocks import unpack
from noc_core.training.finishing import Finished, finish
from noc_core.training.run import ChainState, Corpus, RunFolder, step_folder
from noc_core.training.schedule import SearchActions, actions_at, job_sweeps, last_sweep
from noc_core.training.searching import SearchPlanner
from noc_core.tree import Tree
from noc_core.tree_search.anchors import SeedWords
from noc_core.tree_search.proposal import TreeProposal
from noc_core.tree_search.search import NEW_CORPUS, ONWARD, STEADY


class Progress(NamedTuple):
    """Where a chain stands after a job. A cold chain has a proposal before it has a state."""

    state: ChainState | None
    proposal: TreeProposal | None


@dataclass(frozen=True)
class StepInput:
    """What a step starts from. The fields are those of `ChainState`."""

    step: int
    parameters: Parameters
    sizes: Array  # [topic]: in any unit
    pinned: Array
    sweeps: int = 0
    merged_at: int | None = 0
    assignments: Sequence[str] = ()
    counts: Sequence[str] = ()

    @classmethod
    def of(cls, state: ChainState, step: int, parameters: Parameters) -> "StepInput":
        sizes = state.words.topic_sizes(len(parameters.tree))
        kept = state.pinned, state.sweeps, state.merged_at, state.assignments, state.counts
        return cls(step, parameters, sizes, *kept)


class Chain:
    def __init__(
        self,
        run: RunFolder,
        corpus: Corpus,
        settings: Settings,
        seed_words: Sequence[SeedWords] = (),
        steady: bool = False,
    ) -> None:
        """The seed words of each of a guide's topics start a pinned leaf. A `steady` chain moves little."""
        self._steady = steady
        self._run, self._corpus, self._settings = run, corpus, settings
        self._scale = scale_over_shards(corpus.tokens, settings.shards)
        self._planner, self._unplaced = (
            SearchPlanner(corpus, settings, seed_words),
            np.full(len(seed_words), -1),
        )

    @property
    def last_sweep(self) -> int:
        return last_sweep(self._settings, self._run.metrics)

    def start(self) -> Progress:
        return Progress(
            None, self._search(OUTLINE, self._planner.from_nothing(Tree(np.array([-1])), self._unplaced))
        )

    def start_pinned(self, last: StreamedModel, pinned: Array) -> Progress:
        """Starts cold, but for the pinned leaves of the last model, which may be of any kind and shape."""
        plan = self._planner.from_nothing(last.parameters.tree, np.append(pinned, self._unplaced))
        source, _ = self._share(last)
        return Progress(None, self._search(PINNED_OUTLINE, replace(plan, source=source)))

    def start_warm(self, last: StreamedModel, pinned: Array) -> Progress:
        """The tokens draw their topics under the last model. MergeTopic follows at once."""
        source, sizes = self._share(last)
        given = StepInput(0, last.parameters, sizes, np.append(pinned, self._unplaced), merged_at=None)
        return self._step(WARM_START, given, source=source)

    def advance(self, state: ChainState | None, proposal: TreeProposal | None) -> Progress | None:
        """Runs the next job, or returns None at the chain's end."""
        # Only the first search of a corpus goes on downwards, since the later ones start from its leaves.
        is_first = state is None or state.merged_at is None
        if (
            proposal
            and is_first
            and (plan := self._planner.next_round(state.step + 1 if state else 0, proposal))
        ):
            return Progress(state, self._search(DIVIDE, plan))
        if state is None:
            assert proposal is not None
            given = StepInput(0, self._first_parameters(proposal), proposal.loads, proposal.pinned)
            return self._step(START, given, proposal)
        if (remaining := self.last_sweep - state.sweeps) <= 0:
            return None
        if not state.counts or any(self._actions(state.sweeps, state.merged_at, proposal)):
            # The chain once ended here, is a warm one, or lacks its counts. Its last step is done again.
            return self._step(MERGE_TOPICS, StepInput.of(state, state.step, state.parameters), proposal)
        given = StepInput.of(state, state.step + 1, self._next_parameters(state))
        return self._step(SWEEP, given, proposal, min(remaining, job_sweeps(state.sweeps, self._settings)))

    def finish(
        self,
        state: ChainState,
        guide: GuideSeeds | None,
        document_share: float = 0,
        last: Calibration | None = None,
    ) -> Finished:
        return finish(self._run, self._corpus, self._settings, state, guide, document_share, last)

    def _share(self, last: StreamedModel) -> tuple[str, Array]:
        """Shares the model section by section. Gives the block that lists them, and each topic's tokens."""
        put, label = self._run.workspace.put, f"{step_folder(0)}/model"
        names, sizes = [], np.zeros(len(last.parameters.tree), np.int64)
        for seating in last.seatings():
            names.append(put(label, seating, shared=True))
            tokens = seating.counts.unigrams()
            sizes += sum_by(tokens.keys >> 32, tokens.values, len(sizes))
        counted = put(label, last.leaf_words(), shared=True)
        source = put(
            label, SharedModel(last.parameters, last.order, names, counted, last.meaning), shared=True
        )
        return source, sizes if sizes.any() else sizes + 1  # The new corpus may have none of its words.

    def _actions(self, sweeps: int, merged_at: int | None, proposal: TreeProposal | None) -> SearchActions:
        return actions_at(sweeps, merged_at, proposal is not None, self._settings, self.last_sweep)

    def _search(self, phase: Phase, plan: SearchPlan) -> TreeProposal:
        result = self._run.launch(phase, plan, len(plan.shards), self._scale)
        proposal = self._planner.gather(plan, result)
        self._run.note(phase, result, **proposal.figures)
        return proposal

    def _first_parameters(self, proposal: TreeProposal) -> Parameters:
        settings, base = self._settings, np.sqrt(self._corpus.word_counts)
        return Parameters(
            model=settings.model,
            tree=proposal.tree,
            weights=proposal.weights(),
            base=base / base.sum(),
            switches=np.zeros((len(base), 2), np.int64) if settings.kind.switched else None,
            hyper=Hyperparameters.initial(settings, proposal.tree.levels().max() + 1),
        )

    def _next_parameters(self, state: ChainState) -> Parameters:
        parameters, random = state.parameters, generator(self._settings.seed, state.step + 1, Purpose.DRIVER)
        if state.sweeps:
            hyper = draw_hyperparameters(parameters, state.documents, state.words, random)
        else:  # Tokens that were only dealt out tell how much is shared, and nothing else.
            hyper = replace(
                parameters.hyper, stop_priors=draw_stop_priors(parameters, state.documents, random)
            )
        return updates.next_parameters(replace(parameters, hyper=hyper), state.documents, state.words, random)

    def _step(
        self,
        phase: Phase,
        given: StepInput,
        proposal: TreeProposal | None = None,
        sweeps: int = 0,
        source: str = "",
    ) -> Progress:
        """After its sweeps, the job may follow the proposal that waits, and may then search for the next."""
        done = given.sweeps + sweeps
        actions = self._actions(done, given.merged_at, None if phase is START else proposal)
        followed, waiting = (proposal, None) if actions.follows or phase is START else (None, proposal)
        if followed:
            given = replace(given, sizes=followed.loads, pinned=followed.pinned, merged_at=done)
        plan = SweepPlan(
            folder=step_folder(given.step),
            seed=self._settings.seed,
            step=given.step,
            bounds=[],
            parameters=given.parameters,
            shards=self._corpus.for_tasks(),
            assignments=list(given.assignments),
            counts=list(given.counts),
            sweeps=sweeps,
            source=source,
            proposal=followed,
        )
        after, search = plan.parameters_after, None
        if actions.searches:
            effort = STEADY if self._steady else NEW_CORPUS if given.merged_at is None else ONWARD
            search = self._planner.again(given.step + 1, after.tree, given.sizes, given.pinned, effort)
        bounds = topic_bounds(after, self._corpus.tokens, self._run.launcher.reducing_threads)
        plan = replace(plan, bounds=bounds, search=search)
        result = self._run.launch(phase, plan, len(plan.shards), self._scale)
        parts = _accept(result, plan)
        state = ChainState(
            step=plan.step,
            sweeps=done,
            merged_at=given.merged_at,
            parameters=after,
            documents=next(part.documents for part in parts if part.documents),
            words=sufficient_statistics.total([part.words for part in parts if part.words]),
            assignments=parts[0].assignments,
            counts=[part.counts for part in parts if part.counts],
            pinned=given.pinned,
        )
        merging = followed.figures if followed and phase is not START else {}
        self._run.note(phase, result, **_figures(state), **_kernel_figures(result), **merging)
        return Progress(state, self._planner.gather(search, result) if search else waiting)


def _accept(result: JobResult, plan: SweepPlan) -> list[Merged]:
    """Returns the reducers' results, if all of them counted the same attempt at every shard."""
    parts = [unpack(Merged, record.payload) for record in result.under("merged")]
    counted = {tuple(part.assignments) for part in parts}
    if len(parts) != plan.sums or [len(names) for names in counted] != [len(plan.shards)]:
        raise NocError(
            f"Step {plan.step} was not accepted: its reducers did not all count the same shards. "
            "Run the same command again; if it recurs, check with `noc doctor` that all nodes run one build."
        )
    return parts


def _figures(state: ChainState) -> dict[str, Any]:
    sizes, hyper = state.words.topic_sizes(len(state.parameters.tree)), state.parameters.hyper
    words = state.words.word_sizes
    return {
        "sweeps": state.sweeps,
        "topics": int(np.count_nonzero(state.parameters.tree.subtree_sums(sizes))),
        "root_share": round(float(sizes[0] / sizes.sum()), 4),
        # Of each training word under its topic's word counts: a cheap sign of convergence, and no score.
        "log_likelihood": round(
            float((entr(sizes).sum() - (entr(words.keys) * words.values).sum()) / sizes.sum()), 4
        ),
        "discounts": hyper.discounts.round(4).tolist(),
        "concentrations": hyper.concentrations.round(3).tolist(),
        "alpha": round(hyper.tree_concentration, 3),
        "delta": hyper.stop_priors[:-1, 0].round(3).tolist(),
        "beta": hyper.choice_concentrations[:-1].round(3).tolist(),
    }


def _kernel_figures(result: JobResult) -> dict[str, Any]:
    efforts = [unpack(KernelWork, record.payload) for record in result.under("effort")]
    if not efforts:
        return {}
    proposed, accepted = sum(each.proposed for each in efforts), sum(each.accepted for each in efforts)
    return {
        "sampling_seconds": round(sum(each.seconds for each in efforts), 3),
        "acceptance": round(accepted / proposed, 4) if proposed else None,
    }
