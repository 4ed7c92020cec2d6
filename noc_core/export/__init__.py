"""Writes results as tables and JSON (docs/tables.md)."""
