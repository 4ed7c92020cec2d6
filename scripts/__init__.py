"""Tools for working on noc. None is installed with it."""
