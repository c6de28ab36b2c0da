"""A slip's stored state, and every way in which it changes."""
