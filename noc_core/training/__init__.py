"""The driver, which chains the jobs and keeps the checkpoint."""
