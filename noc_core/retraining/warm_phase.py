"""The first step of a warm chain: every document draws its topics under the last model."""

from collections.abc import Iterator

from noc_core.analysis.inference import Batch
from noc_core.models.model import Model
from noc_core.training.phases import Phase, Record, Store
from noc_core.training.sweep_phases import SweepPlan, emit_counts, open_shard, reduce_counts

DRAW_SWEEPS = 2  # the model holds an old document's own n-grams, which lead it back to its topics


def map_warm_start(store: Store, plan: SweepPlan, unit: int) -> Iterator[Record]:
    shard, random = open_shard(store, plan, unit)
    batch = Batch(store.get(Model, plan.opening, shared=True), shard.documents)
    assignments = batch.draw(DRAW_SWEEPS, int(random.integers(2**63)))
    del batch
    yield from emit_counts(store, plan, unit, shard, assignments, random)


WARM_START = Phase("warm_start", SweepPlan, map_warm_start, reduce_counts)
