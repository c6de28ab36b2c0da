"""Snapshots of aggregates, and the checks that one gives the same state as a replay."""
