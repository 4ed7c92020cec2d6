"""Speed and memory beside other tools (docs/benchmarks.md)."""
