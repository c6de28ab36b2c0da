"""Small apps, each with one planted bug that its test misses.

A module has `build`, which gives the app or its fixed twin, and `scenario(fixed)`, the test of both.
"""
