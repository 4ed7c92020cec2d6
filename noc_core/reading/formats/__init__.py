"""Holds a reader for each format of file."""
