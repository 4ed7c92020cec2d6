"""Cuts text into words, by the rules of a language (docs/text.md)."""
