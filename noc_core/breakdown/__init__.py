"""Counts topics by a column or by date (docs/tables.md)."""
