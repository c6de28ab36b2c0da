"""Routing slips: a document that travels a table of routes."""
