"""Trains a store's next version, and takes it through the gate."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from noc_core.corpus.hash_sample import FEWEST_DOCUMENTS, MOST_HELD_OUT, HashSample
from noc_core.editing.carrying import carry_edits, close_first_level, topics_to_pin, topics_to_pin_cold
from noc_core.editing.guiding import follow_guide, tell_how_topics_fared
from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.meaning.cache import prune_cache
from noc_core.model.model import Model
from noc_core.model.model_file import write_model
from noc_core.retraining import lineage
from noc_core.retraining.changes import Earlier, list_changes
from noc_core.retraining.first_seen import FirstSeen
from noc_core.retraining.gate import RefusedError, judge_corpus, judge_model
from noc_core.retraining.gate_data import GateData
from noc_core.retraining.moves import averaged, count_moves, sample_share
from noc_core.retraining.news import log_news, warn_of_edited_shape, warn_of_emptied
from noc_core.retraining.request import Request
from noc_core.retraining.store import publish_version, read_part
from noc_core.retraining.translation import respelt, translate_model
from noc_core.retraining.warm_start import (
    MOST_DRIFT,
    has_same_vectors,
    obstacle,
    warm_sweeps,
    with_new_hyperparameters,
)
from noc_core.storage.blocks import pack
from noc_core.storage.layout import (
    ATTEMPT_FILE,
    CANDIDATE_FILES,
    CHECKPOINT_FILE,
    FIRST_SEEN_FILE,
    METRICS_FILE,
    VECTORS_FOLDER,
    clear_work,
    remove_own,
)
from noc_core.storage.versions import Index, Version, now
from noc_core.topics.catalogue import catalogue_of
from noc_core.training import driver
from noc_core.training.chain import Chain
from noc_core.training.run import Checkpoint, Corpus, RunFolder

log = logging.getLogger(__name__)


def read_attempt(run: RunFolder) -> dict[str, object]:
    """Gives what the unfinished work in the run's folder was for."""
    with suppress(FileNotFoundError, ValueError):
        return json.loads(files.read(files.join(run.folder, ATTEMPT_FILE)))
    return {}


def clear_run(run: RunFolder) -> None:
    """The checkpoint goes first, so that a crash cannot leave it without its blocks."""
    files.remove(files.join(run.folder, CHECKPOINT_FILE))
    clear_work(run.work)
    remove_own(run.folder, CANDIDATE_FILES)
    run.metrics = []


def _find_predecessor(store: str, index: Index) -> tuple[Version | None, Model | None]:
    """Finds the current version or, if its model is damaged, the newest that can hand its ids on."""
    for version in sorted(index.versions, key=lambda each: (each.version != index.current, -each.version)):
        if model := read_part(store, version.version, Model):
            return version, model
        log.warning(f"Version {version.version} is damaged, so the ids that only it had end with it.")
    return None, None


class Candidate:
    def __init__(self, store: str, index: Index, run: RunFolder, request: Request, fingerprint: str) -> None:
        self._store, self._index, self._run, self._request = store, index, run, request
        self._fingerprint = fingerprint
        self._number = index.next_number
        self._current = index.find(index.current)
        self._last, self._last_model = _find_predecessor(store, index)
        self._last_first_seen = read_part(store, self._last.version, FirstSeen) if self._last else None
        cause = (
            obstacle(self._last_model, request.settings) if self._last_model else "there is no version yet"
        )
        self._cold_because = "--from-scratch was given" if request.policy.from_scratch else cause

    def publish(self, report: driver.Report) -> Index:
        run, policy, current, last = self._run, self._request.policy, self._current, self._last
        checkpoint, corpus = self._prepare()
        if corpus.fingerprint != self._fingerprint:
            clear_run(run)
            raise InputError(
                "The input changed while it was being read, so nothing was published. Run the command again "
                "once the input is whole. An export should be written under a temporary name, and renamed."
            )
        last_model = self._last_model and respelt(self._last_model, corpus.text_rules, corpus.vocabulary)
        if last_model and not has_same_vectors(last_model, corpus):
            self._cold_because = self._cold_because or "the source of the vectors has changed"
            last_model = replace(last_model, meaning=None)
        # Two whole models of a large corpus would not fit in the driver.
        earlier = Earlier.of(last_model) if last_model else None
        last_model = self._last_model = earlier.model if earlier else None
        read_alike = not last_model or last_model.text_rules.version == corpus.text_rules.version
        objections = judge_corpus(corpus, current, policy, read_alike) if current else []
        self._heed(objections, "Check the input")
        vectors = files.join(self._store, VECTORS_FOLDER)
        if corpus.embedder:  # already, so that refused versions do not pile copies up
            prune_cache(vectors, corpus.cached, corpus.embedder.digest)

        if self._request.given.get("held_out") and corpus.held_out_share in (0, MOST_HELD_OUT):
            log.warning(
                f"--held-out {policy.held_out} is not met: at most {MOST_HELD_OUT:.0%} of a corpus is held "
                f"out, and none of one under {FEWEST_DOCUMENTS} documents."
            )
        assert corpus.hash_sample is not None
        hash_sample = run.workspace.get(HashSample, corpus.hash_sample)
        first_seen = FirstSeen.of(hash_sample.hashes, self._number, self._last_first_seen)
        model, moves = self._train(checkpoint, corpus, last_model, first_seen, report)
        changes = list_changes(model, earlier)

        unseen_below = min(corpus.held_out_share, last.held_out_share if last else 1)
        gate_data = GateData.of(
            hash_sample, first_seen.versions < self._number, corpus.held_out_share, unseen_below
        )
        verdict = judge_model(model, last_model, gate_data, policy)
        earlier = last_model = self._last_model = None  # since writing a model takes memory too
        objections += verdict.objections
        if objections and not self._request.policy.force:
            write_model(run.model_path, model)
        self._heed(objections, f"Look at the refused model with `noc topics {run.folder}`")
        if last and not len(gate_data.held_out):
            log.warning("Perplexity was not compared: no document is held out from both versions")
        for objection in objections:
            log.warning(f"Forced past the gate: {objection}")

        version = Version(
            version=self._number,
            previous=last.version if last else None,
            published=now(),
            start="cold" if self._cold_because else "warm",
            recipe=self._request.recipe(corpus.fingerprint),
            documents=corpus.documents,
            tokens=corpus.tokens,
            topics=len(catalogue_of(model)),
            held_out_share=corpus.held_out_share,
            perplexity=verdict.perplexity,
            previous_perplexity=verdict.previous_perplexity,
            changes={kind: len(topics) for kind, topics in changes.items()},
            overridden=objections,
            corpus=corpus.fingerprint,
            settings=self._request.choices,
        )
        others = {FIRST_SEEN_FILE: pack(first_seen), METRICS_FILE: run.metrics_lines()}
        index = publish_version(
            self._store, self._index, version, model, changes | {"documents": moves}, others
        )
        prune_cache(vectors, corpus.cached)
        counted = ", ".join(f"{count} {kind}" for kind, count in version.changes.items())
        if moves:
            log_news(changes["born"], moves)
        warn_of_emptied(model, [topic["id"] for topic in changes["emptied"]])
        tell_how_topics_fared(model)
        warn_of_edited_shape(model, self._request)
        figures = {name: value for name, value in asdict(version).items() if name != "settings"}
        log.info(f"Published version {version.version}: {counted}", extra={"figures": figures})
        return index

    def _prepare(self) -> tuple[Checkpoint, Corpus]:
        run, request = self._run, self._request
        attempt = {
            "recipe": request.recipe(self._fingerprint),
            "from": self._index.current,
            "version": self._number,
            "cold": bool(self._cold_because),
        }
        if read_attempt(run) == attempt:
            try:
                if checkpoint := run.load():
                    corpus = run.verify(checkpoint)
                    log.info(f"Resuming version {self._number}")
                    return checkpoint, corpus
            except InputError:
                log.warning(f"The unfinished work on version {self._number} is damaged, so it starts again.")
        clear_run(run)
        files.publish(files.join(run.folder, ATTEMPT_FILE), json.dumps(attempt).encode())
        return driver.begin(run, request.source, request.settings, request.policy.held_out, self._store)

    def _train(
        self,
        checkpoint: Checkpoint,
        corpus: Corpus,
        last: Model | None,
        first_seen: FirstSeen,
        report: driver.Report,
    ) -> tuple[Model, dict[str, Any] | None]:
        """Trains the next version, with the last one's ids and edits. Also counts the documents that move."""
        settings, guide = self._request.settings, self._request.source.guide
        seed_words, seeds = driver.seeding_of(self._run, corpus, self._request.source)
        pinned, steady = np.zeros(0, np.int64), False
        if self._cold_because:
            log.info(f"Version {self._number} starts from nothing: {self._cold_because}")
            chain = Chain(self._run, corpus, settings, seed_words)
            start = chain.start
            if last and len(pinned := topics_to_pin_cold(last, guide.topics_digest())):
                start = partial(chain.start_pinned, translate_model(last, corpus.vocabulary), pinned)
        else:
            assert last is not None and self._last_first_seen is not None
            turnover, pinned = first_seen.turnover(self._last_first_seen), topics_to_pin(last)
            if last.text_rules.version != corpus.text_rules.version:  # which alone must end no topic
                pinned = np.flatnonzero(last.parameters.tree.child_counts() == 0)
            is_followed = last.arrangement is not None and last.arrangement.guide == guide.topics_digest()
            # Text that is read in another way is as good as new.
            is_new = last.text_rules != corpus.text_rules or (guide.topics and not is_followed)
            changed = 1 if is_new else turnover
            steady = (drift := last.drift + changed) < MOST_DRIFT
            settings = replace(settings, sweeps=warm_sweeps(settings, changed))
            log.info(
                f"Version {self._number} starts from version {self._index.current}, {turnover:.1%} changed, "
                f"and takes {settings.sweeps} sweeps"
            )
            if not steady:
                log.info("So much has changed since the last full search that the tree is searched afresh")
            chain = Chain(self._run, corpus, settings, [] if is_followed else seed_words, steady)
            start = partial(chain.start_warm, translate_model(last, corpus.vocabulary), pinned)
        checkpoint = driver.run_chain(self._run, checkpoint, settings, chain, start, report)
        assert checkpoint.chain is not None
        model, pins, sample = chain.finish(
            with_new_hyperparameters(checkpoint.chain, settings),
            seeds,
            sample_share(corpus) if last else 0,
            last.calibration if last and steady else None,
        )
        driver.warn_of_shape(self._run, corpus, settings)
        kept = {old: new for old, new in zip(pinned.tolist(), pins.tolist(), strict=False) if new > 0}
        if last and self._cold_because:
            kept = lineage.found_again(model, last, kept)
        elif last and last.text_rules.version != corpus.text_rules.version:
            model = replace(model, sized_by_score=last.sized_by_score)
        model, origins = lineage.inherit_ids(model, last, self._index.next_id, kept)
        if last and steady:
            model = replace(averaged(model, last), drift=drift)
        draft = carry_edits(last, model, origins, self._index.next_id)
        if guide.topics:
            follow_guide(draft, guide, last)
        close_first_level(draft)
        if guide.topics or (last and last.arrangement):
            model = draft.finish()
        return model, count_moves(model, last, sample) if last and sample is not None else None

    def _heed(self, objections: list[str], advice: str) -> None:
        if objections and not self._request.policy.force:
            stays = (
                f"Version {self._index.current} stays current" if self._current else "Nothing was published"
            )
            raise RefusedError(
                f"The gate refused the new version: {'; '.join(objections)}. "
                f"{stays}. {advice}, or add --force to publish it all the same."
            )
