"""Fits new documents to a model, and tags them."""
