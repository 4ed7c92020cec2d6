"""Holds a script for each MapReduce job, and the runners that launch them."""
