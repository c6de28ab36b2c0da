"""Streams kept as one immutable object for each commit: in a folder, a bucket or a user's Storage."""
