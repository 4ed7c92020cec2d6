"""The model: its settings, tree, counts, start, hyperparameters and merging."""
