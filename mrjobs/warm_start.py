"""Map: draw topics under the last version. Reduce: sum the counts and seat them."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.warm_phase import WARM_START


class WarmStartJob(PhaseJob):
    phase = WARM_START


if __name__ == "__main__":
    WarmStartJob.run()
