"""Counts topics by columns or by date, and tells which differences are real (docs/tables.md)."""
