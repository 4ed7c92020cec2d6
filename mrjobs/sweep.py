"""Map: sweeps over shards. Reduce: sum the counts and rebuild the suffix trees."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.sweep_phases import SWEEP


class SweepJob(PhaseJob):
    phase = SWEEP


if __name__ == "__main__":
    SweepJob.run()
