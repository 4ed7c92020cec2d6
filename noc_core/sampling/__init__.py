"""Gives each token a topic, and draws the hyperparameters (docs/models.md)."""
