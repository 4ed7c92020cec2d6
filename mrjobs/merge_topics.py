"""This is a sweep job without sweeps, for a MergeTopic phase that no sweep job can carry out."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.sweep_phases import MERGE_TOPICS


class MergeTopicsJob(PhaseJob):
    phase = MERGE_TOPICS


if __name__ == "__main__":
    MergeTopicsJob.run()
