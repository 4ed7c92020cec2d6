"""The driver's side of the embed job, which may well take longer than all the others."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from noc_core.errors import NocError
from noc_core.jobs.embed_phase import EMBED, EmbedPlan, SpanLists
from noc_core.jobs.phases import JobResult, Scale
from noc_core.jobs.shipping import ShippedEmbedder
from noc_core.meaning.cache import VectorCache
from noc_core.meaning.embedder import Embedder
from noc_core.storage.blocks import unpack
from noc_core.training.run import CHUNKS_FOLDER, CORPUS_FOLDER, RunFolder

log = logging.getLogger(__name__)

STEPS = 20  # of the progress that is logged


def embed_spans(
    run: RunFolder, embedder: Embedder, cache: VectorCache, dealt: JobResult, reducers: int
) -> JobResult:
    """`dealt` is the result of the shard job."""
    lists = [unpack(SpanLists, record.payload) for record in dealt.under("span_lists")]
    units = [name for each in lists for name in (*each.lacking, *each.cached)]
    spans, lacking = sum(each.spans for each in lists), sum(each.lacking_spans for each in lists)
    log.info(f"{lacking:,} of {spans:,} span(s) of text are yet to be embedded, with {embedder.id.name}")
    folder = f"{CHUNKS_FOLDER}/embedder"
    shipped = ShippedEmbedder.of(embedder, run.workspace, folder, run.launcher) if lacking else None
    shard_keys = {record.origin: record.payload.decode() for record in dealt.under("span_keys")}
    plan = EmbedPlan(CORPUS_FOLDER, units, shipped, cache, shard_keys, embedder.id.probes.shape[1])
    with _progress(cache, len(units)):
        result = run.launch(EMBED, plan, len(units), Scale(reducers))
    run.note(EMBED, result, spans=spans, embedded=lacking)
    return result


@contextmanager
def _progress(cache: VectorCache, units: int) -> Iterator[None]:
    """Counts the tables that the tasks add, which works alike on every runner."""
    before, began, ended = len(cache.names()), time.monotonic(), threading.Event()

    def watch() -> None:
        told = 0
        while not ended.wait(max(1, (time.monotonic() - began) / 100)):
            with suppress(NocError):  # the job itself will tell of a fault in the file system
                done = min(len(cache.names()) - before, units)
                if done > 0 and (not told or STEPS * done // units > STEPS * told // units):
                    told, left = done, round((time.monotonic() - began) * (units - done) / done)
                    figures = {"embedded_share": round(done / units, 3), "seconds_left": left}
                    log.info(
                        f"Embedding, {done / units:.0%} done, {timedelta(seconds=left)} left",
                        extra={"figures": figures},
                    )

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
