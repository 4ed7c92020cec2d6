"""One retrain: from the corpus as it stands, through the gate, to the next version."""

import hashlib
import json
import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np

from noc_core.corpus.lottery import Lottery
from noc_core.editing.carrying import carry_edits, close_first_level, topics_to_pin
from noc_core.editing.guiding import follow_guide
from noc_core.errors import InputError
from noc_core.models.model import Model
from noc_core.models.settings import Settings
from noc_core.retraining import lineage
from noc_core.retraining.arrivals import Arrivals
from noc_core.retraining.changes import list_changes
from noc_core.retraining.gate import RefusedError, judge_corpus, judge_model
from noc_core.retraining.policy import Policy
from noc_core.retraining.store import (
    check_whole,
    damage,
    drop_old_versions,
    open_store,
    publish_version,
    read_part,
)
from noc_core.retraining.translation import respelt
from noc_core.retraining.trial import Trial
from noc_core.retraining.warm_start import (
    obstacle,
    start_warm,
    warm_sweeps,
    with_new_hyperparameters,
)
from noc_core.storage import files
from noc_core.storage.blocks import pack
from noc_core.storage.layout import (
    ARRIVALS_FILE,
    ATTEMPT_FILE,
    CANDIDATE_FILES,
    CANDIDATE_FOLDER,
    CHECKPOINT_FILE,
    METRICS_FILE,
    clear_work,
    remove_own,
)
from noc_core.storage.model_file import write_model
from noc_core.storage.versions import Index, Version, now
from noc_core.training import driver
from noc_core.training.chain import Chain
from noc_core.training.phases import Launcher
from noc_core.training.preparation import Source, take_fingerprint
from noc_core.training.run import Checkpoint, Corpus, RunFolder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    source: Source
    settings: Settings
    policy: Policy


def retrain(store: str, request: Request, launcher: Launcher, report: driver.Report) -> bool:
    """Whether it published a version; if not, there was nothing to do."""
    store = files.absolute(store)
    with open_store(store) as index:
        run = RunFolder(files.join(store, CANDIDATE_FOLDER), launcher)
        # Before anything is written, since what a crash left may be what fills the disk.
        drop_old_versions(store, index, len(index.versions))
        if index.current and not request.policy.from_scratch:
            check_whole(store, index, index.current)
        recipe = _recipe(run, request)
        if done := _is_done(store, index, recipe, request):
            log.info(f"The corpus and the settings are unchanged, so version {index.current} stays current")
        else:
            index = _Candidate(store, index, run, request, recipe).publish(report)
        if _attempt(run).get("version") != index.next_number:
            _clear(run)
        drop_old_versions(store, index, request.policy.keep)
        return not done


def _recipe(run: RunFolder, request: Request) -> str:
    source, settings = request.source, request.settings
    parts = [
        take_fingerprint(run, source, settings),
        {name: value for name, value in asdict(settings).items() if value is not None},
        asdict(source.options),
        asdict(source.text_rules),
        source.guide.digest(),
        request.policy.held_out,
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _is_done(store: str, index: Index, recipe: str, request: Request) -> bool:
    # Training again what a rollback set aside would undo the rollback every night.
    made = [
        version
        for version in index.versions
        if version.version == index.current or (version is index.versions[-1] and not request.policy.force)
    ]
    return any(
        version.recipe == recipe
        and (version.start == "cold" or not request.policy.from_scratch)
        and not any(damage(store, number) for number in {version.version, index.current} if number)
        for version in made
    )


def _attempt(run: RunFolder) -> dict[str, object]:
    """What the unfinished work in the run's folder was for."""
    with suppress(FileNotFoundError, ValueError):
        return json.loads(files.read(files.join(run.folder, ATTEMPT_FILE)))
    return {}


def _clear(run: RunFolder) -> None:
    """The checkpoint goes first, so that a crash cannot leave it without its blocks."""
    files.remove(files.join(run.folder, CHECKPOINT_FILE))
    clear_work(run.work)
    remove_own(run.folder, CANDIDATE_FILES)
    run.metrics = []


def _find_predecessor(store: str, index: Index) -> tuple[Version | None, Model | None]:
    """The current version; if its model is damaged, the newest that can still hand its ids on."""
    for version in sorted(index.versions, key=lambda each: (each.version != index.current, -each.version)):
        if model := read_part(store, version.version, Model):
            return version, model
        log.warning(f"Version {version.version} is damaged, so the ids that only it had end with it.")
    return None, None


class _Candidate:
    def __init__(self, store: str, index: Index, run: RunFolder, request: Request, recipe: str) -> None:
        self._store, self._index, self._run, self._request, self._recipe = store, index, run, request, recipe
        self._number = index.next_number
        self._current = index.find(index.current)
        self._last, self._last_model = _find_predecessor(store, index)
        self._last_arrivals = read_part(store, self._last.version, Arrivals) if self._last else None
        cause = (
            obstacle(self._last_model, request.settings) if self._last_model else "there is no version yet"
        )
        self._cold_because = "--from-scratch was given" if request.policy.from_scratch else cause

    def publish(self, report: driver.Report) -> Index:
        run, policy, current, last = self._run, self._request.policy, self._current, self._last
        checkpoint, corpus = self._prepare()
        last_model = self._last_model and respelt(self._last_model, corpus.text_rules, corpus.vocabulary)
        read_alike = not last_model or last_model.text_rules.version == corpus.text_rules.version
        objections = judge_corpus(corpus, current, policy, read_alike) if current else []
        self._heed(objections, "Check the input")

        assert corpus.lottery is not None
        lottery = run.workspace.get(Lottery, corpus.lottery)
        arrivals = Arrivals.of(lottery.lots, self._number, self._last_arrivals)
        model = self._train(checkpoint, corpus, last_model, arrivals, report)
        changes = list_changes(model, last_model)

        unseen_below = min(corpus.held_out_share, last.held_out_share if last else 1)
        trial = Trial.of(lottery, arrivals.versions < self._number, corpus.held_out_share, unseen_below)
        verdict = judge_model(model, last_model, trial, policy)
        objections += verdict.objections
        if objections and not self._request.policy.force:
            write_model(run.model_path, model)
        self._heed(objections, f"Look at the refused model with `noc topics {run.folder}`")
        if last and not len(trial.held_out):
            log.warning("Perplexity was not compared: no document is held out from both versions")
        for objection in objections:
            log.warning(f"Forced past the gate: {objection}")

        version = Version(
            version=self._number,
            previous=last.version if last else None,
            published=now(),
            start="cold" if self._cold_because else "warm",
            recipe=self._recipe,
            documents=corpus.documents,
            tokens=corpus.tokens,
            topics=len(model.catalogue),
            held_out_share=corpus.held_out_share,
            perplexity=verdict.perplexity,
            previous_perplexity=verdict.previous_perplexity,
            changes={kind: len(topics) for kind, topics in changes.items()},
            overridden=objections,
        )
        others = {ARRIVALS_FILE: pack(arrivals), METRICS_FILE: run.metrics_lines()}
        index = publish_version(self._store, self._index, version, model, changes, others)
        counted = ", ".join(f"{count} {kind}" for kind, count in version.changes.items())
        log.info(f"Published version {version.version}: {counted}", extra={"figures": asdict(version)})
        return index

    def _prepare(self) -> tuple[Checkpoint, Corpus]:
        run, request = self._run, self._request
        attempt = {
            "recipe": self._recipe,
            "from": self._index.current,
            "version": self._number,
            "cold": bool(self._cold_because),
        }
        if _attempt(run) == attempt:
            try:
                if checkpoint := run.load():
                    corpus = run.verify(checkpoint)
                    log.info(f"Resuming version {self._number}")
                    return checkpoint, corpus
            except InputError:
                log.warning(f"The unfinished work on version {self._number} is damaged, so it starts again.")
        _clear(run)
        files.publish(files.join(run.folder, ATTEMPT_FILE), json.dumps(attempt).encode())
        return driver.begin(run, request.source, request.settings, request.policy.held_out)

    def _train(
        self,
        checkpoint: Checkpoint,
        corpus: Corpus,
        last: Model | None,
        arrivals: Arrivals,
        report: driver.Report,
    ) -> Model:
        """The next version, with the last one's ids and edits."""
        settings, guide = self._request.settings, self._request.source.guide
        clues, pinned = guide.clues(corpus.text_rules, corpus.vocabulary), np.zeros(0, np.int64)
        if self._cold_because:
            log.info(f"Version {self._number} starts from nothing: {self._cold_because}")
            chain = Chain(self._run, corpus, settings, clues)
            start = chain.start
        else:
            assert last is not None and self._last_arrivals is not None
            turnover, pinned = arrivals.turnover(self._last_arrivals), topics_to_pin(last)
            log.info(
                f"Version {self._number} starts from version {self._index.current}, {turnover:.1%} changed"
            )
            if last.text_rules.version != corpus.text_rules.version:  # which alone must end no topic
                pinned = np.flatnonzero(last.parameters.tree.child_counts() == 0)
            is_followed = last.arrangement is not None and last.arrangement.guide == guide.digest()
            # Text that is read in another way is as good as new.
            is_new = last.text_rules != corpus.text_rules or (guide.topics and not is_followed)
            settings = replace(settings, sweeps=warm_sweeps(settings, 1 if is_new else turnover))
            chain = Chain(self._run, corpus, settings, [] if is_followed else clues)
            start = partial(start_warm, chain, corpus, settings, last, pinned)
        checkpoint = driver.run_chain(self._run, checkpoint, settings, chain, start, report)
        assert checkpoint.chain is not None
        model, pins = chain.finish(with_new_hyperparameters(checkpoint.chain, settings))
        driver.warn_of_shape(self._run, corpus, settings)
        kept = {old: new for old, new in zip(pinned.tolist(), pins.tolist(), strict=False) if new > 0}
        if last and last.text_rules.version != corpus.text_rules.version and not self._cold_because:
            model = replace(model, sized_by_score=last.sized_by_score)
        model, origins = lineage.inherit_ids(model, last, self._index.next_id, kept)
        draft = carry_edits(last, model, origins, self._index.next_id)
        if guide.topics:
            follow_guide(
                draft, guide, clues, pins[len(pinned) :].tolist(), last.catalogue.ids if last else ()
            )
        close_first_level(draft)
        return draft.finish() if guide.topics or (last and last.arrangement) else model

    def _heed(self, objections: list[str], advice: str) -> None:
        if objections and not self._request.policy.force:
            stays = (
                f"Version {self._index.current} stays current" if self._current else "Nothing was published"
            )
            raise RefusedError(
                f"The gate refused the new version: {'; '.join(objections)}. "
                f"{stays}. {advice}, or add --force to publish it all the same."
            )
