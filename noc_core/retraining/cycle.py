"""Runs one retrain: decides whether the corpus as it stands needs a new version, and tidies the store."""

import logging
from collections.abc import Callable
from dataclasses import replace

from noc_core.filesystems import files
from noc_core.jobs.phases import Launcher
from noc_core.retraining.candidate import Candidate, clear_run, read_attempt
from noc_core.retraining.choices import HOUSEKEEPING, Choices
from noc_core.retraining.rejections import rejections_of
from noc_core.retraining.request import Request
from noc_core.retraining.store import check_whole, damage, drop_old_versions, open_store
from noc_core.storage.layout import CANDIDATE_FOLDER, is_store
from noc_core.storage.versions import Index, Version, write_index
from noc_core.training.driver import Report
from noc_core.training.preparation import take_fingerprint
from noc_core.training.run import RunFolder

log = logging.getLogger(__name__)


def retrain(store: str, ask: Callable[[Choices], Request], launcher: Launcher, report: Report) -> bool:
    """Tells whether it published a version. `ask` makes the request from the remembered options."""
    store = files.absolute(store)
    request = None if is_store(store) else ask({})  # so that a bad request makes no store
    with open_store(store) as index:
        current = index.find(index.current)
        if current or not request:
            request = ask(current.settings if current else {})
        run = RunFolder(files.join(store, CANDIDATE_FOLDER), launcher)
        # Before anything is written, since what a crash left may be what fills the disk.
        drop_old_versions(store, index, len(index.versions))
        if current and not request.policy.from_scratch:
            check_whole(store, index, current.version)
        index = _update(store, index, run, request, report)
        if read_attempt(run).get("version") != index.next_number:
            clear_run(run)
        drop_old_versions(store, index, request.policy.keep)
        return index.current != (current and current.version)


def _update(store: str, index: Index, run: RunFolder, request: Request, report: Report) -> Index:
    fingerprint = take_fingerprint(run, request.source, request.settings)
    rejections, policy = rejections_of(request, fingerprint, index), request.policy
    if (current := index.find(index.current)) and not damage(store, current.version):
        has_wanted_start = current.start == "cold" or not policy.from_scratch
        if has_wanted_start and current.recipe == request.recipe(fingerprint):
            log.info(f"The corpus and the settings are unchanged, so version {index.current} stays current")
            return _remember(store, index, current, request.choices)
        if rejections and not policy.force:
            log.info(
                f"The corpus is unchanged since version {rejections[-1].rejected.version}, which was "
                f"rolled back, so version {index.current} stays current. --force trains on it again"
            )
            others = {name: value for name, value in current.settings.items() if name not in HOUSEKEEPING}
            own = {name: value for name, value in request.choices.items() if name in HOUSEKEEPING}
            return _remember(store, index, current, others | own)
    index = replace(index, rejections=[each for each in index.rejections if each not in rejections])
    return Candidate(store, index, run, request, fingerprint).publish(report)


def _remember(store: str, index: Index, current: Version, choices: Choices) -> Index:
    """Options that need no new version are remembered with the current one."""
    if choices != current.settings:
        write_index(store, index := index.with_settings(current.version, choices))
    return index
