"""Sentence embedders, and the vectors that they give texts (docs/meaning.md)."""
