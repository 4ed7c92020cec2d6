"""Map: count phrases, and the documents with each word and pair of top words. Reduce: sum them."""

from mrjobs.phase_job import PhaseJob
from noc_core.jobs.summary_phase import SUMMARY


class SummaryJob(PhaseJob):
    phase = SUMMARY


if __name__ == "__main__":
    SummaryJob.run()
