"""The two papers' experiments, on our corpora (docs/benchmarks.md)."""
