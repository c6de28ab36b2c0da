"""Runs a test again and again, on other courses that the guarantees allow."""
