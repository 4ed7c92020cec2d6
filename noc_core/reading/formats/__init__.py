"""A reader for each format of file."""
