"""Schedules: a document for each, and one timer whose handler sends what is due and sets the next."""
