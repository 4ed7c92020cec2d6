"""Gathers the corpus of `noc demo` from docstrings."""
