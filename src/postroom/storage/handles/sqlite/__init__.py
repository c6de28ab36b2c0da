"""A sqlite3.Connection as a handle."""
