"""Routes the log, and runs deliveries. It knows handlers, keys and units of work, and no feature.

A feature takes part through `attempt.HandlerStep`. docs/architecture.md follows a command through the files.
"""
