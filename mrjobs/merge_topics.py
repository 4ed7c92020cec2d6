"""Map: move tokens into the edited tree. Reduce: sum the counts and seat them."""

from mrjobs.phase_job import PhaseJob
from noc_core.training.sweep_phases import MERGE_TOPICS


class MergeTopicsJob(PhaseJob):
    phase = MERGE_TOPICS


if __name__ == "__main__":
    MergeTopicsJob.run()
