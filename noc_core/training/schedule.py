"""When MergeTopic's two halves fall due. Each rides on a job that runs anyway (docs/architecture.md)."""

from typing import NamedTuple

from noc_core.model.settings import Settings


class SearchActions(NamedTuple):
    """What a job does after its sweeps."""

    follows: bool  # moves the tokens into the proposal that waits
    searches: bool  # and then searches for the next one


def actions_at(sweeps: int, merged_at: int | None, has_proposal: bool, settings: Settings) -> SearchActions:
    """Of a job that ends at that sweep. The last one has none, since no sweep would settle the tokens."""
    if sweeps >= settings.sweeps:
        return SearchActions(False, False)
    follows = has_proposal and _is_due(sweeps, merged_at, settings)
    if has_proposal and not follows:
        return SearchActions(False, False)
    merged_at = sweeps if follows else merged_at
    next_end = sweeps if merged_at is None else sweeps + settings.sweeps_per_job
    return SearchActions(follows, next_end <= settings.sweeps and _is_due(next_end, merged_at, settings))


def _is_due(sweeps: int, merged_at: int | None, settings: Settings) -> bool:
    """Each wait is as long as all before it: the tree soon settles, and the tokens need time to follow."""
    if settings.kind.fixed_size:  # it follows a new corpus only if it was given no number
        return merged_at is None and not (settings.topics or settings.themes)
    return merged_at is None or sweeps - merged_at >= max(settings.merge_every, merged_at)
