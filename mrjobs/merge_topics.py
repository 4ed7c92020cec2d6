"""Map: move tokens to their merged topics and recount. Reduce: rebuild the suffix trees."""

from mrjobs.phase_job import PhaseJob
from noc_core.training.sweep_phases import MERGE_TOPICS


class MergeTopicsJob(PhaseJob):
    phase = MERGE_TOPICS


if __name__ == "__main__":
    MergeTopicsJob.run()
