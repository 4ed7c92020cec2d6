"""Learns a tree of topics, each with its own phrases."""
