"""Keeps what a rollback set aside from being published again (docs/retraining.md, "Rolling back")."""

from noc_core.retraining.choices import train_alike
from noc_core.retraining.old_stores import has_old_corpus, has_old_settings
from noc_core.retraining.request import Request
from noc_core.storage.versions import Index, Rejection, Version


def rejections_of(request: Request, fingerprint: str, index: Index) -> list[Rejection]:
    """Finds the rollbacks that the request would undo, by the input's bytes, which no upgrade changes."""

    def has_corpus(version: Version) -> bool:
        if version.corpus:
            return version.corpus == fingerprint
        return has_old_corpus(version, request, fingerprint)

    def has_settings(version: Version) -> bool:
        if version.corpus:
            return train_alike(version.settings, request.choices)
        return has_old_settings(version, request)

    def is_undone(rejection: Rejection, current: Version) -> bool:
        if not has_corpus(rejection.rejected):
            return False
        # If the rollback went to another corpus, the restored settings do not make this one acceptable.
        is_corpus_at_fault = not (has_corpus(rejection.restored) or has_corpus(current))
        asks_nothing_new = has_settings(current) or train_alike(current.settings, request.choices)
        return has_settings(rejection.rejected) or (is_corpus_at_fault and asks_nothing_new)

    current = index.find(index.current)
    return [rejection for rejection in index.rejections if current and is_undone(rejection, current)]
