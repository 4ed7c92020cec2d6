"""The steps of the Markov chain: each plans a job, launches it and gathers its result."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import entr

from noc_core.analysis.coherence import pairs_to_count
from noc_core.arrays import Tally
from noc_core.corpus.encoded import EncodedDocuments
from noc_core.errors import NocError
from noc_core.models import evidence, updates
from noc_core.models.clustering import fit_flat_start, fit_start, starting_size
from noc_core.models.counts import Seating
from noc_core.models.merging import plan_merges, topic_sizes
from noc_core.models.model import Model
from noc_core.models.parameters import Hyperparameters, Parameters
from noc_core.models.settings import Settings
from noc_core.randomness import Purpose, generator
from noc_core.storage.blocks import unpack
from noc_core.training.coherence_phase import COHERENCE, CoherencePlan
from noc_core.training.phases import JobResult, Phase
from noc_core.training.run import ChainState, Corpus, Run, step_folder
from noc_core.training.sweep_phases import MERGE_TOPICS, START, SWEEP, KernelWork, Merged, SweepPlan


class Chain:
    def __init__(self, run: Run, corpus: Corpus, settings: Settings) -> None:
        self._run, self._corpus, self._settings = run, corpus, settings

    def start(self) -> ChainState:
        corpus, settings = self._corpus, self._settings
        words = len(corpus.vocabulary)
        sample = self._run.store.get(EncodedDocuments, corpus.sample)
        topics = settings.topics or min(starting_size(corpus.tokens), settings.max_topics)
        seed = int(generator(settings.seed, 0, Purpose.DRIVER).integers(2**31))
        if settings.kind.flat:
            start = fit_flat_start(sample, words, topics, seed)
        else:
            start = fit_start(sample, words, topics, settings.depth, seed)
        base = np.sqrt(corpus.word_counts)
        parameters = Parameters(
            model=settings.model,
            tree=start.tree,
            weights=start.tree.shares_among_siblings(np.ones(len(start.tree))),
            base=base / base.sum(),
            switches=np.zeros((words, 2), np.int64) if settings.kind.switched else None,
            hyper=Hyperparameters.initial(settings),
        )
        return self.begin(START, parameters, start)

    def begin(self, phase: Phase, parameters: Parameters, opening: Any) -> ChainState:
        """The first step, whose map tasks assign topics from the block `opening`."""
        name = self._run.store.put(f"{step_folder(0)}/opening", opening, shared=True)
        return self._step(phase, None, parameters, np.zeros(0, np.int64), opening=name)

    def advance(self, state: ChainState) -> ChainState | None:
        """MergeTopic if it is due, or else sweeps. None when the chain is at its end."""
        settings = self._settings
        remaining = settings.sweeps - state.sweeps
        unmerged = state.sweeps - state.merged_at
        merging = not settings.kind.fixed_size
        if merging and (unmerged >= settings.merge_every or (unmerged and remaining <= 0)):
            state = replace(state, merged_at=state.sweeps)
            if merges := plan_merges(state.parameters, state.documents, state.words):
                return self._step(MERGE_TOPICS, state, *merges)
        if remaining <= 0:
            return None
        random = generator(settings.seed, state.step + 1, Purpose.DRIVER)
        parameters = state.parameters
        if state.sweeps:  # the start's random levels say nothing about the hyperparameters
            hyper = updates.draw_hyperparameters(parameters, state.documents, state.words, random)
            parameters = replace(parameters, hyper=hyper)
        parameters, new_numbers = updates.next_parameters(
            parameters, state.documents, state.words, settings, random
        )
        sweeps = min(remaining, settings.sweeps_per_job)
        return self._step(SWEEP, state, parameters, new_numbers, sweeps=sweeps, merging=merging)

    def finish(self, state: ChainState) -> Model:
        run, corpus = self._run, self._corpus
        sizes = topic_sizes(state.words, len(state.parameters.tree))
        parameters, new_numbers = updates.mean_parameters(
            state.parameters, state.documents, state.words, sizes
        )
        seating = Seating.join(
            [run.store.get(Seating, name, shared=True) for name in state.seatings], new_numbers
        )
        plan = CoherencePlan(corpus.shards, pairs_to_count(seating.counts, parameters.tree))
        result = run.launch(COHERENCE, plan, len(corpus.shards))
        run.note(COHERENCE, result)
        return Model(
            settings=replace(self._settings, sweeps=state.sweeps, shards=len(corpus.shards)),
            vocabulary=corpus.vocabulary,
            stop_words=corpus.stop_words,
            parameters=parameters,
            seating=seating,
            ids=np.arange(len(parameters.tree)),
            documents=corpus.documents,
            cooccurrence=unpack(Tally, result.under("pairs")[0].payload),
        )

    def _step(
        self,
        phase: Phase,
        before: ChainState | None,
        parameters: Parameters,
        new_numbers: np.ndarray,
        **work: Any,
    ) -> ChainState:
        step = before.step + 1 if before else 0
        plan = SweepPlan(
            folder=step_folder(step),
            seed=self._settings.seed,
            step=step,
            partitions=self._run.launcher.reducers,
            parameters=parameters,
            shards=self._corpus.shards,
            assignments=before.assignments if before else [],
            seatings=before.seatings if before else [],
            new_numbers=new_numbers,
            **work,
        )
        result = self._run.launch(phase, plan, len(plan.shards))
        parts = _accept(result, plan)
        state = ChainState(
            step=step,
            sweeps=before.sweeps + plan.sweeps if before else 0,
            merged_at=before.merged_at if before else 0,
            parameters=parameters,
            documents=next(part.documents for part in parts if part.documents),
            words=evidence.total([part.words for part in parts if part.words]),
            assignments=parts[0].assignments,
            seatings=[part.seating for part in parts if part.seating],
        )
        self._run.note(phase, result, **_figures(state, result))
        return state


def _accept(result: JobResult, plan: SweepPlan) -> list[Merged]:
    """The reducers' results, if all of them counted the same attempt at every shard."""
    parts = [unpack(Merged, record.payload) for record in result.under("merged")]
    counted = {tuple(part.assignments) for part in parts}
    if len(parts) != plan.partitions + 1 or [len(names) for names in counted] != [len(plan.shards)]:
        raise NocError(
            f"Step {plan.step} was not accepted: its reducers did not all count the same shards. "
            "Run the same command again; if it recurs, check with `noc doctor` that all nodes run one build."
        )
    return parts


def _figures(state: ChainState, result: JobResult) -> dict[str, Any]:
    sizes, hyper = topic_sizes(state.words, len(state.parameters.tree)), state.parameters.hyper
    figures = {
        "sweeps": state.sweeps,
        "topics": int(np.count_nonzero(state.parameters.tree.subtree_sums(sizes))),
        "root_share": round(float(sizes[0] / sizes.sum()), 4),
        # Of each training word under its topic's word counts: a cheap sign of convergence, and no score.
        "log_likelihood": round(
            float((entr(sizes).sum() - entr(state.words.tokens.values).sum()) / sizes.sum()), 4
        ),
        "discounts": hyper.discounts.round(4).tolist(),
        "concentrations": hyper.concentrations.round(3).tolist(),
        "alpha": round(hyper.tree_concentration, 3),
        "beta": hyper.choice_concentrations[:-1].round(3).tolist(),
    }
    if efforts := [unpack(KernelWork, record.payload) for record in result.under("effort")]:
        proposed, accepted = (
            sum(effort.proposed for effort in efforts),
            sum(effort.accepted for effort in efforts),
        )
        figures["sampling_seconds"] = round(sum(effort.seconds for effort in efforts), 3)
        figures["acceptance"] = round(accepted / proposed, 4) if proposed else None
    return figures
