"""Map: give tokens their first topics. Reduce: sum the counts and seat them."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.sweep_phases import START


class StartJob(PhaseJob):
    phase = START


if __name__ == "__main__":
    StartJob.run()
