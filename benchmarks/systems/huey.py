"""huey on SQLite: one worker thread that polls every millisecond, and no results.

It has 4 or 64 sender threads, and no bulk send. A process is a chain of tasks.
"""

import queue
import time
from contextlib import contextmanager

from huey import SqliteHuey

from benchmarks import load, sql
from benchmarks.trial import expect

BULK = 3_000
PROCESSES = 700


def one_sender(trial, url):
    return _senders(trial, url, 1)


def many_senders(trial, url):
    return _senders(trial, url, trial.tuning["threads"])


def bulk(trial, url):
    def send(count):
        total = trial.count(BULK)
        for number in range(total):  # huey commits each task by itself, in `map` too
            count(number)
        return total

    return _commands(trial, url, send)


def sagas(trial, url):
    total, seen = trial.count(PROCESSES), []
    with _working(url) as huey:

        @huey.task()
        def step(number, steps):
            if steps + 1 < load.STEPS:
                step(number, steps + 1)
            else:
                seen.append(number)

        with trial.stopwatch() as watch:
            for number in range(total):
                step(number, 0)
            _finish(huey, seen, total)
    load.expect_each_once(seen, total)
    return watch.figures(total)


def latency(trial, url):
    handled = queue.SimpleQueue()
    with _working(url) as huey:

        @huey.task()
        def count(number):
            handled.put((number, time.perf_counter()))

        return load.ping_in_thread(trial, count, handled)


def _senders(trial, url, senders):
    return _commands(
        trial, url, lambda count: load.call_in_threads(trial, senders, lambda _, number: count(number))
    )


def _commands(trial, url, send):
    seen = []
    with _working(url) as huey:

        @huey.task()
        def count(number):
            seen.append(number)

        with trial.stopwatch() as watch:
            total = send(count)
            _finish(huey, seen, total)
    load.expect_each_once(seen, total)
    return watch.figures(total)


def _finish(huey, seen, total):
    load.wait_until(lambda: len(seen) >= total)
    expect("tasks left", huey.pending_count(), 0)


@contextmanager
def _working(url):
    huey = SqliteHuey(filename=sql.sqlite_path(url), fsync=True, results=False)
    consumer = huey.create_consumer(workers=1, periodic=False, initial_delay=0.001, max_delay=0.001)
    warmed = []

    @huey.task()
    def warm_up():
        warmed.append(True)

    consumer.start()
    try:
        for _ in range(load.WARM_UP):
            warm_up()
        _finish(huey, warmed, load.WARM_UP)
        yield huey
    finally:
        consumer.stop(graceful=True)
        huey.storage.close()
