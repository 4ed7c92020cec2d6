"""Map: sum the passages' words by leaf, and sample some. Reduce: search for a better tree."""

from mrjobs.phase_job import PhaseJob
from noc_core.training.outline_phase import OUTLINE


class OutlineJob(PhaseJob):
    phase = OUTLINE


if __name__ == "__main__":
    OutlineJob.run()
