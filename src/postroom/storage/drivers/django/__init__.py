"""Django's connection as a handle."""
