"""Map: place the passages in the tree so far, and sample them. Reduce: search one region for finer topics."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.search_phases import DIVIDE


class DivideJob(PhaseJob):
    phase = DIVIDE


if __name__ == "__main__":
    DivideJob.run()
