"""Holds documents as arrays of word numbers: shards, n-grams and passages."""
