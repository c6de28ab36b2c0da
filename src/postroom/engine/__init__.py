"""Routing, the worker, and calling user code. It knows handlers, keys and units of work, and no feature.

`wiring` checks an app at start-up, `worker` routes the log and claims deliveries, `calling` takes one of
them through the user's code, and `telemetry` reports on that. The modules here serve every bus, with or
without a worker.
"""
