"""The model: its settings, tree, counts and hyperparameters."""
