"""The steps of the Markov chain: each plans a job, launches it and gathers its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from noc_core.arrays import Array
from noc_core.errors import NocError
from noc_core.jobs.outline_phase import OUTLINE, OutlinePlan, ProposalSummary, survey_extent
from noc_core.jobs.partitions import topic_bounds
from noc_core.jobs.phases import JobResult, Phase
from noc_core.jobs.sweep_phases import MERGE_TOPICS, START, SWEEP, KernelWork, Merged, SweepPlan
from noc_core.model.model import Model
from noc_core.model.parameters import Hyperparameters, Parameters
from noc_core.model.settings import Settings
from noc_core.portable_math import entr
from noc_core.randomness import Purpose, generator
from noc_core.sampling import sufficient_statistics, updates
from noc_core.sampling.hyperparameters import draw_hyperparameters, draw_stop_priors
from noc_core.storage.blocks import unpack
from noc_core.training.finishing import finish
from noc_core.training.run import ChainState, Corpus, RunFolder, step_folder
from noc_core.training.schedule import actions_at
from noc_core.tree_search.anchors import Pins, SeedWords
from noc_core.tree_search.search import FROM_NOTHING, NEW_CORPUS, ONWARD, Effort


@dataclass(frozen=True)
class StepInput:
    """What a step starts from. The fields are those of `ChainState`."""

    step: int
    parameters: Parameters
    pinned: Array
    sweeps: int = 0
    merged_at: int | None = 0
    assignments: Sequence[str] = ()
    counts: Sequence[str] = ()
    outline: ProposalSummary | None = None

    @classmethod
    def of(cls, state: ChainState, step: int, parameters: Parameters) -> "StepInput":
        kept = state.pinned, state.sweeps, state.merged_at, state.assignments, state.counts, state.outline
        return cls(step, parameters, *kept)


class Chain:
    def __init__(
        self, run: RunFolder, corpus: Corpus, settings: Settings, seed_words: Sequence[SeedWords] = ()
    ) -> None:
        """Each of a guide's `clues` starts a pinned leaf."""
        self._run, self._corpus, self._settings, self._seed_words = run, corpus, settings, list(seed_words)
        self._unplaced = np.full(len(seed_words), -1)

    def start(self) -> ChainState:
        corpus, settings = self._corpus, self._settings
        plan = self._search(0, None, self._unplaced, FROM_NOTHING)
        result = self._run.launch(OUTLINE, plan, len(plan.shards))
        found = unpack(ProposalSummary, result.under("outline")[0].payload)
        self._run.note(OUTLINE, result, **found.figures)
        base = np.sqrt(corpus.word_counts)
        parameters = Parameters(
            model=settings.model,
            tree=found.tree,
            weights=found.weights,
            base=base / base.sum(),
            switches=np.zeros((len(base), 2), np.int64) if settings.kind.switched else None,
            hyper=Hyperparameters.initial(settings),
        )
        return self._step(START, StepInput(0, parameters, found.pinned), source=found.name)

    def start_from(self, phase: Phase, model: Model, pinned: Array) -> ChainState:
        """A first step whose map tasks draw topics under the model. MergeTopic follows it at once."""
        name = self._run.workspace.put(f"{step_folder(0)}/model", model, shared=True)
        given = StepInput(0, model.parameters, np.append(pinned, self._unplaced), merged_at=None)
        return self._step(phase, given, source=name)

    def advance(self, state: ChainState) -> ChainState | None:
        """None when the chain is at its end."""
        settings = self._settings
        remaining = settings.sweeps - state.sweeps
        if remaining <= 0:
            return None
        if not state.counts or any(actions_at(state.sweeps, state.merged_at, bool(state.outline), settings)):
            # A chain that once ended here, a warm one, or one of format 1.
            # The step is done again, without its sweeps.
            return self._step(MERGE_TOPICS, StepInput.of(state, state.step, state.parameters))
        random = generator(settings.seed, state.step + 1, Purpose.DRIVER)
        parameters = state.parameters
        if state.sweeps:
            hyper = draw_hyperparameters(parameters, state.documents, state.words, random)
        else:  # tokens that were only dealt out tell how much is shared, and nothing else
            hyper = replace(
                parameters.hyper, stop_priors=draw_stop_priors(parameters, state.documents, random)
            )
        parameters = replace(parameters, hyper=hyper)
        parameters = updates.next_parameters(parameters, state.documents, state.words, random)
        given = StepInput.of(state, state.step + 1, parameters)
        return self._step(SWEEP, given, sweeps=min(remaining, settings.sweeps_per_job))

    def finish(self, state: ChainState) -> tuple[Model, Array]:
        return finish(self._run, self._corpus, self._settings, state)

    def _search(self, step: int, parameters: Parameters | None, pinned: Array, effort: Effort) -> OutlinePlan:
        """`step` is the one that will follow the proposal."""
        corpus = self._corpus
        shards, share = survey_extent(corpus.tokens, corpus.documents, len(corpus.shards))
        return OutlinePlan(
            folder=step_folder(step),
            step=step,
            settings=self._settings,
            shards=corpus.shards[:shards],
            tokens=corpus.tokens,
            share=share,
            effort=effort,
            tree=parameters.tree if parameters else None,
            sizes=parameters.tree.path_products(parameters.weights) if parameters else np.zeros(0),
            pins=Pins(pinned, self._seed_words),
        )

    def _step(self, phase: Phase, given: StepInput, sweeps: int = 0, source: str = "") -> ChainState:
        done, waiting = given.sweeps + sweeps, given.outline
        actions = actions_at(done, given.merged_at, bool(waiting), self._settings)
        followed = waiting if actions.follows else None
        merged_at, pinned = (done, followed.pinned) if followed else (given.merged_at, given.pinned)
        plan = SweepPlan(
            folder=step_folder(given.step),
            seed=self._settings.seed,
            step=given.step,
            bounds=[],
            parameters=given.parameters,
            shards=self._corpus.shards,
            tokens=self._corpus.tokens,
            assignments=list(given.assignments),
            counts=list(given.counts),
            sweeps=sweeps,
            source=source,
            outline=followed,
        )
        threads = self._run.launcher.reducing_threads
        plan = replace(plan, bounds=topic_bounds(plan.parameters_after, plan.tokens, threads))
        if actions.searches:
            effort = NEW_CORPUS if merged_at is None else ONWARD
            plan = replace(plan, search=self._search(plan.step + 1, plan.parameters_after, pinned, effort))
        result = self._run.launch(phase, plan, len(plan.shards))
        parts = _accept(result, plan)
        found = [unpack(ProposalSummary, record.payload) for record in result.under("outline")]
        state = ChainState(
            step=plan.step,
            sweeps=done,
            merged_at=merged_at,
            parameters=plan.parameters_after,
            documents=next(part.documents for part in parts if part.documents),
            words=sufficient_statistics.total([part.words for part in parts if part.words]),
            assignments=parts[0].assignments,
            counts=[part.counts for part in parts if part.counts],
            pinned=pinned,
            outline=found[0] if found else None if followed else waiting,
        )
        merging = followed.figures if followed else {}
        self._run.note(phase, result, **_figures(state), **_kernel_figures(result), **merging)
        return state


def _accept(result: JobResult, plan: SweepPlan) -> list[Merged]:
    """The reducers' results, if all of them counted the same attempt at every shard."""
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
