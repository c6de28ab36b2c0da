"""Read models in the user's own tables."""
