"""Calling user code: one attempt, from its arguments to the unit of work that records it."""
