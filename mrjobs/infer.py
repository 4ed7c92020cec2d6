"""Map: tag a part of the documents. There is no reduce step."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.infer_phase import INFER


class InferJob(PhaseJob):
    phase = INFER


if __name__ == "__main__":
    InferJob.run()
