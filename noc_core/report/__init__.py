"""One self-contained page for browsing a model."""
