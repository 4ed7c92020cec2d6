"""Asks a language model for the names of topics (docs/names.md)."""
