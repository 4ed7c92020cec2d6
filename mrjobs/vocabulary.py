"""Map: tokenise files. Reduce: count words and check ids."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.vocabulary_phase import VOCABULARY


class VocabularyJob(PhaseJob):
    phase = VOCABULARY


if __name__ == "__main__":
    VocabularyJob.run()
