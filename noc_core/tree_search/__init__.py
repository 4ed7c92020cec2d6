"""Searches for the tree of topics (docs/tree.md)."""
