"""Map: tag a part of the documents. There is no reduce step."""

from mrjob.step import MRStep

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.infer_phase import INFER


class InferJob(PhaseJob):
    phase = INFER

    def steps(self) -> list[MRStep]:
        return [MRStep(mapper=self.map_units)]


if __name__ == "__main__":
    InferJob.run()
