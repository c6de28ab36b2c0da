"""Workflows: processes that are written as one function, and replayed from their history."""
