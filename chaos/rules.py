"""The figures that the bank declares and the checks hold it to."""

WORKERS = 3
CONCURRENCY = {"lines": 2, "desk": 1}
RATE, RATE_SPAN = {"gateway": 4}, 0.5  # starts in so many seconds
BATCH = 5
BEAT = 0.5  # seconds between the schedule's due times
