"""Map: report on the node that runs the task."""

from mrjob.step import MRStep

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.probe_phase import PROBE


class ProbeJob(PhaseJob):
    phase = PROBE

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.map_units)]


if __name__ == "__main__":
    ProbeJob.run()
