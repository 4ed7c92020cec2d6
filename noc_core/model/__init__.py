"""A trained model, its settings and its file (docs/formats.md)."""
