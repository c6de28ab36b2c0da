"""Performing one step on a worker, and the activities that do its work."""
