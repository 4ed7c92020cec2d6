"""Carries jobs out inline, in local processes or on Hadoop."""
