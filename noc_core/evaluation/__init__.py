"""Scores a model (docs/evaluation.md)."""
