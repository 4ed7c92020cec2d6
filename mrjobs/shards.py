"""Map: deal documents out. Reduce: build the shards."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.shard_phase import SHARDS


class ShardsJob(PhaseJob):
    phase = SHARDS
    units_per_worker = 8


if __name__ == "__main__":
    ShardsJob.run()
