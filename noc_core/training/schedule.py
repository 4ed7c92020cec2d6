"""When a chain ends, and when MergeTopic's two halves fall due (docs/architecture.md)."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from noc_core.model.settings import Settings

MOST_SWEEPS = 100  # of a chain that is left to settle
WATCHED_SWEEPS, CLOSING_SWEEPS = 5, 10
SETTLED_GAIN = 0.02  # of the log-likelihood of a word, in a sweep


def last_sweep(settings: Settings, metrics: Sequence[Mapping[str, Any]]) -> int:
    """Without --sweeps, a chain ends ten sweeps after the first five that gained little."""
    if settings.sweeps:
        return settings.sweeps
    likelihoods = {line["sweeps"]: line["log_likelihood"] for line in metrics if "log_likelihood" in line}
    for sweeps, likelihood in likelihoods.items():
        earlier = max((each for each in likelihoods if each <= sweeps - WATCHED_SWEEPS), default=None)
        if earlier is not None and likelihood - likelihoods[earlier] < SETTLED_GAIN * (sweeps - earlier):
            return min(_past_first_phase(sweeps + CLOSING_SWEEPS, settings), MOST_SWEEPS)
    return MOST_SWEEPS


def _past_first_phase(end: int, settings: Settings) -> int:
    """Puts off an end that would come before MergeTopic, if the longest chain has room for that phase."""
    phase = 0
    while phase < min(settings.merge_every, MOST_SWEEPS):
        phase += job_sweeps(phase, settings)
    return phase + CLOSING_SWEEPS if end <= phase < MOST_SWEEPS and not settings.kind.fixed_size else end


def job_sweeps(done: int, settings: Settings) -> int:
    """The first job's sweeps are shared between two, since counts and hyperparameters change fastest then."""
    whole = settings.sweeps_per_job
    return whole if done >= whole else min((whole + 1) // 2, whole - done)


class SearchActions(NamedTuple):
    """What a job does after its sweeps. Both ride on a job that runs anyway."""

    follows: bool  # moves the tokens into the proposal that waits
    searches: bool  # and then searches for the next one


def actions_at(
    sweeps: int, merged_at: int | None, has_proposal: bool, settings: Settings, end: int
) -> SearchActions:
    """The job at the chain's `end` has none, since no sweep would settle the tokens."""
    if sweeps >= end:
        return SearchActions(False, False)
    follows = has_proposal and _is_due(sweeps, merged_at, settings)
    if has_proposal and not follows:
        return SearchActions(False, False)
    merged_at = sweeps if follows else merged_at
    next_end = sweeps if merged_at is None else sweeps + job_sweeps(sweeps, settings)
    # A run of given length may be extended, so it has the search that a longer one would have.
    # One that is left to settle has only the first phase.
    is_wanted = next_end <= end if settings.sweeps else next_end < end and not merged_at
    return SearchActions(follows, is_wanted and _is_due(next_end, merged_at, settings))


def _is_due(sweeps: int, merged_at: int | None, settings: Settings) -> bool:
    """Each wait is as long as all before it: the tree soon settles, and the tokens need time to follow."""
    if settings.kind.fixed_size:  # it follows a new corpus only if it was given no number
        return merged_at is None and not (settings.topics or settings.themes)
    return merged_at is None or sweeps - merged_at >= max(settings.merge_every, merged_at)
