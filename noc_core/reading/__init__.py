"""Finds the input files, and reads them as documents (docs/input.md)."""
