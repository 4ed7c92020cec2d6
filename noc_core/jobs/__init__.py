"""The map and reduce functions of each job (docs/architecture.md)."""
