"""Ranks documents for a query (docs/evaluation.md, "Search")."""
