"""Map: count the documents with each pair of top words. Reduce: sum them."""

from mrjobs.phase_job import PhaseJob
from noc_core.training.coherence_phase import COHERENCE


class CoherenceJob(PhaseJob):
    phase = COHERENCE


if __name__ == "__main__":
    CoherenceJob.run()
