"""A model's topics as users see them: their words, phrases and labels."""
