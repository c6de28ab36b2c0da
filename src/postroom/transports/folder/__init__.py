"""Messages as files in a shared folder."""
