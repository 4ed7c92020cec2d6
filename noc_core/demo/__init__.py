"""The corpus of `noc demo`, gathered from docstrings."""
