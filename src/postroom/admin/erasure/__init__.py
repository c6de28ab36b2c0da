"""Erasing the personal data of a subject from all that postroom stores."""
