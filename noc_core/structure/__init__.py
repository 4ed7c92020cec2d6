"""Finds the shape of the tree, by one score (docs/tree.md)."""
