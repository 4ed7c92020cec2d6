"""What the experiments and the benchmarks share: cached runs, timed processes, peers and the page."""
