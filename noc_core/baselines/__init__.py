"""What only the papers' baseline models need (docs/models.md)."""
