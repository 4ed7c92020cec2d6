"""Map: sample the passages. Reduce: search for the first tree."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.search_phases import OUTLINE


class OutlineJob(PhaseJob):
    phase = OUTLINE


if __name__ == "__main__":
    OutlineJob.run()
