"""Compiled kernels over flat arrays. They do no I/O and import nothing else of noc."""
