"""One retrain: from the corpus as it stands, through the gate, to the next version."""

import hashlib
import json
import logging
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timezone
from functools import partial

from noc_core.corpus.lottery import Lottery
from noc_core.errors import InputError
from noc_core.models.model import Model
from noc_core.models.settings import Settings
from noc_core.retraining import lineage
from noc_core.retraining.arrivals import Arrivals
from noc_core.retraining.gate import RefusedError, judge_corpus, judge_model
from noc_core.retraining.policy import Policy
from noc_core.retraining.store import open_store, prune, publish_version
from noc_core.retraining.trial import Trial
from noc_core.retraining.warm_start import (
    Predecessor,
    obstacle,
    start_warm,
    warm_sweeps,
    with_new_hyperparameters,
)
from noc_core.storage import files
from noc_core.storage.blocks import pack, unpack
from noc_core.storage.model_file import MODEL_FILE, read_model
from noc_core.storage.versions import Index, Version, version_folder
from noc_core.training import driver
from noc_core.training.chain import Chain
from noc_core.training.phases import Launcher
from noc_core.training.preparation import Source, take_fingerprint
from noc_core.training.run import METRICS_FILE, Checkpoint, Corpus, Run

log = logging.getLogger(__name__)

CANDIDATE_FOLDER = "candidate"
ATTEMPT_FILE = "attempt"
ARRIVALS_FILE = "arrivals.noc"


@dataclass(frozen=True)
class Request:
    source: Source
    settings: Settings
    policy: Policy


def retrain(store: str, request: Request, launcher: Launcher, report: driver.Report) -> bool:
    """Whether it published a version; if not, there was nothing to do."""
    store = files.absolute(store)
    with open_store(store) as index:
        run = Run(files.join(store, CANDIDATE_FOLDER), launcher)
        # Before anything is written, since what a crash left may be what fills the disk.
        prune(store, index, len(index.versions))
        recipe = _recipe(run, request)
        if done := _is_done(index, recipe, request):
            log.info(f"The corpus and the settings are unchanged, so version {index.current} stays current")
        else:
            index = _Candidate(store, index, run, request, recipe).publish(report)
        if _attempt(run).get("version") != _next_number(index):
            run.clear()
        prune(store, index, request.policy.keep)
        return not done


def _recipe(run: Run, request: Request) -> str:
    source, settings = request.source, request.settings
    parts = [
        take_fingerprint(run, source, settings),
        {name: value for name, value in asdict(settings).items() if value is not None},
        asdict(source.options),
        source.stop_words,
        request.policy.held_out,
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _is_done(index: Index, recipe: str, request: Request) -> bool:
    # Training again what a rollback set aside would undo the rollback every night.
    made = [
        version
        for version in index.versions
        if version.version == index.current or (version is index.versions[-1] and not request.policy.force)
    ]
    return any(
        version.recipe == recipe and (version.start == "cold" or not request.policy.from_scratch)
        for version in made
    )


def _next_number(index: Index) -> int:
    return index.versions[-1].version + 1 if index.versions else 1


def _attempt(run: Run) -> dict[str, object]:
    """What the unfinished work in the run's folder was for."""
    path = files.join(run.folder, ATTEMPT_FILE)
    return json.loads(files.read(path)) if files.exists(path) else {}


def _read_predecessor(store: str, number: int) -> Predecessor:
    folder = version_folder(store, number)
    arrivals = files.join(folder, ARRIVALS_FILE)
    try:
        return Predecessor(read_model(folder), unpack(Arrivals, files.read(arrivals), arrivals))
    except (InputError, FileNotFoundError) as error:
        raise InputError(
            f"The current version cannot be read: {error}\nGo back to a whole one with `noc rollback`."
        ) from None


class _Candidate:
    def __init__(self, store: str, index: Index, run: Run, request: Request, recipe: str) -> None:
        self._store, self._index, self._run, self._request, self._recipe = store, index, run, request, recipe
        self._number = _next_number(index)
        self._current = index.find(index.current)
        self._last = _read_predecessor(store, index.current) if index.current else None
        cause = obstacle(self._last.model, request.settings) if self._last else "there is no version yet"
        self._cold_because = "--from-scratch was given" if request.policy.from_scratch else cause

    def publish(self, report: driver.Report) -> Index:
        run, policy, current, last = self._run, self._request.policy, self._current, self._last
        last_model = last.model if last else None
        checkpoint, corpus = self._prepare()
        objections = judge_corpus(corpus, current, policy) if current else []
        self._heed(objections, "Check the input")

        assert corpus.lottery is not None
        lottery = run.store.get(Lottery, corpus.lottery)
        arrivals = Arrivals.of(lottery.lots, self._number, last.arrivals if last else None)
        model = self._train(checkpoint, corpus, arrivals, report)
        model, changes = lineage.inherit_ids(model, last_model, self._index.next_id)

        unseen_below = min(corpus.held_out_share, current.held_out_share if current else 1)
        trial = Trial.of(lottery, arrivals.versions < self._number, corpus.held_out_share, unseen_below)
        verdict = judge_model(model, last_model, trial, policy)
        objections += verdict.objections
        if objections and not self._request.policy.force:
            files.publish(run.model_path, pack(model))
        self._heed(objections, f"Look at the refused model with `noc topics {run.folder}`")
        if current and not len(trial.held_out):
            log.warning("Perplexity was not compared: no document is held out from both versions")
        for objection in objections:
            log.warning(f"Forced past the gate: {objection}")

        version = Version(
            version=self._number,
            previous=self._index.current,
            published=datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
            start="cold" if self._cold_because else "warm",
            recipe=self._recipe,
            documents=corpus.documents,
            tokens=corpus.tokens,
            topics=len(model.ids),
            held_out_share=corpus.held_out_share,
            perplexity=verdict.perplexity,
            previous_perplexity=verdict.previous_perplexity,
            changes={kind: len(topics) for kind, topics in changes.items()},
            overridden=objections,
        )
        heading = {"format": lineage.FORMAT, "version": version.version, "previous": version.previous}
        contents = {
            MODEL_FILE: pack(model),
            ARRIVALS_FILE: pack(arrivals),
            METRICS_FILE: run.metrics_lines(),
            lineage.CHANGES_FILE: json.dumps(heading | changes, ensure_ascii=False).encode() + b"\n",
        }
        next_id = max(self._index.next_id, int(model.ids.max()) + 1)
        index = publish_version(self._store, self._index, version, contents, next_id)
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
        if _attempt(run) == attempt and (checkpoint := run.load()):
            log.info(f"Resuming version {self._number}")
            return checkpoint, run.store.get(Corpus, checkpoint.corpus)
        run.clear()
        files.publish(files.join(run.folder, ATTEMPT_FILE), json.dumps(attempt).encode())
        return driver.begin(run, request.source, request.settings, request.policy.held_out)

    def _train(
        self,
        checkpoint: Checkpoint,
        corpus: Corpus,
        arrivals: Arrivals,
        report: driver.Report,
    ) -> Model:
        settings = self._request.settings
        if self._cold_because:
            log.info(f"Version {self._number} starts from nothing: {self._cold_because}")
            chain = Chain(self._run, corpus, settings)
            start = chain.start
        else:
            assert self._last is not None
            turnover = arrivals.turnover(self._last.arrivals)
            log.info(
                f"Version {self._number} starts from version {self._index.current}, {turnover:.1%} changed"
            )
            settings = replace(settings, sweeps=warm_sweeps(settings, turnover))
            chain = Chain(self._run, corpus, settings)
            start = partial(start_warm, chain, corpus, settings, self._last.model)
        checkpoint = driver.run_chain(self._run, checkpoint, settings, chain, start, report)
        assert checkpoint.chain is not None
        model = chain.finish(with_new_hyperparameters(checkpoint.chain, settings))
        driver.warn_of_shape(self._run, corpus, settings)
        return model

    def _heed(self, objections: list[str], advice: str) -> None:
        if objections and not self._request.policy.force:
            stays = (
                f"Version {self._index.current} stays current" if self._current else "Nothing was published"
            )
            raise RefusedError(
                f"The gate refused the new version: {'; '.join(objections)}. "
                f"{stays}. {advice}, or add --force to publish it all the same."
            )
