"""A word count that misbehaves on request, run as a script by the runner's tests."""

import signal
import sys
import time

from mrjob.job import MRJob

from noc_core.errors import InputError


class CountingJob(MRJob):
    def mapper(self, _, line):
        if line == "refuse":
            raise InputError("Line 3 is broken. Mend it.")
        if line.startswith("sleep"):
            time.sleep(int(line.split()[1]))
        if line == "locate":
            from cython_ext import sweep

            line = sweep.__file__
        self.increment_counter("test", "lines")
        yield line, 1

    def reducer(self, word, counts):
        yield word, sum(counts)


if __name__ == "__main__" and sys.argv[1] == "drive":
    from mrjobs import hadoop

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell has it ignored
    run = sys.argv[2]
    options = hadoop.HadoopOptions(python_bin=sys.executable)
    with hadoop.make_runner(CountingJob, [f"{run}/in", f"--output-dir={run}/out"], run, options) as runner:
        runner.run()
elif __name__ == "__main__":
    CountingJob.run()
