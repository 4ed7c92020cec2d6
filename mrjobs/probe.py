"""Map: report on the node that runs the task."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.probe_phase import PROBE


class ProbeJob(PhaseJob):
    phase = PROBE


if __name__ == "__main__":
    ProbeJob.run()
