"""Keeps a store of models current (docs/retraining.md)."""
