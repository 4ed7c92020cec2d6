"""Writes a retrain's outcome for Prometheus's textfile collector."""

import time
from contextlib import suppress

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from noc_core.errors import NocError
from noc_core.filesystems import files
from noc_core.retraining.store import damage
from noc_core.storage.versions import read_index

_WHOLE = "Whether there is a current version, and it can be read."


def write_metrics(path: str, store: str, exit_code: int, published: bool, seconds: float) -> None:
    figures: dict[str, tuple[str, float | None]] = {
        "retrain_exit_code": ("0 done, 1 failed, 2 bad input, 3 refused by the gate.", exit_code),
        "retrain_published": ("Whether the last retrain published a version.", published),
        "retrain_duration_seconds": ("Of the last retrain.", seconds),
        "retrain_timestamp_seconds": ("When the last retrain ended.", time.time()),
        "model_whole": (_WHOLE, False),
    }
    with suppress(NocError):  # the failure that is being reported may be the store's own
        index = read_index(store)
        if (current := index.find(index.current)) and not damage(store, current.version):
            figures |= {
                "model_whole": (_WHOLE, True),
                "model_version": ("The current version.", current.version),
                "model_timestamp_seconds": ("When it was published.", current.timestamp()),
                "model_documents": ("Documents that it was trained on.", current.documents),
                "model_tokens": ("Tokens in its corpus.", current.tokens),
                "model_topics": ("Its topics.", current.topics),
                "model_perplexity": ("Its perplexity at the gate.", current.perplexity),
                "model_previous_perplexity": ("That of the one it replaced.", current.previous_perplexity),
            }
            for kind, count in current.changes.items():
                figures[f"model_topics_{kind}"] = (f"Topics {kind} since the version it replaced.", count)
    registry = CollectorRegistry()
    label = store.encode(errors="backslashreplace").decode()
    for name, (meaning, value) in figures.items():
        if value is not None:
            Gauge(f"noc_{name}", meaning, ["store"], registry=registry).labels(label).set(value)
    files.publish(path, generate_latest(registry))
