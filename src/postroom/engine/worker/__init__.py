"""A worker: it holds a lease, routes the log, and runs what it claims."""
