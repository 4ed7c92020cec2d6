"""Map: sample the passages, and place those of edited topics. Reduce: search for the first tree."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.warm_phase import PINNED_OUTLINE


class PinnedOutlineJob(PhaseJob):
    phase = PINNED_OUTLINE


if __name__ == "__main__":
    PinnedOutlineJob.run()
