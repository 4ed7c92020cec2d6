"""Map: hash the input files, so that a run resumes only on its own corpus."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.vocabulary_phase import FINGERPRINT


class FingerprintJob(PhaseJob):
    phase = FINGERPRINT


if __name__ == "__main__":
    FingerprintJob.run()
