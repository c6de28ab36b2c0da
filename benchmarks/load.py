"""The load that every system gets, with drivers for asyncio and for threads."""

import asyncio
import itertools
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.trial import TIMEOUT, expect

SECONDS = 1.0  # for which callers keep calling
CALLERS = 64
BATCH = 500
STEPS = 4
AGGREGATES = 100
STREAM = 20_000  # events
REPLAYS = 2
LOG = 30_000  # events that a view catches up on
PINGS = 200
WARM_UP = 16  # messages before the clock starts, which open connections and prepare statements


def batches(total, first=0):
    return [range(start, min(start + BATCH, first + total)) for start in range(first, first + total, BATCH)]


def expect_each_once(seen, total):
    expect("messages handled", len(seen), total)
    expect("numbers handled", sorted(seen), list(range(total)))


def own_aggregates(callers):
    """For each caller, an endless round of aggregates that no other touches, so that none conflict."""
    return [itertools.cycle(range(caller, AGGREGATES, callers)) for caller in range(callers)]


def shares(total):
    """How many of so many events each aggregate gets."""
    return {index: size for index in range(AGGREGATES) if (size := len(range(index, total, AGGREGATES)))}


def rounds(counts):
    """Splits the events to write for each aggregate into commits of about 1,000 in all."""
    size = 1000 // len(counts)
    for done in range(0, max(counts.values()), size):
        yield {index: min(size, count - done) for index, count in counts.items() if count > done}


def for_a_while(trial, seconds=SECONDS):
    """Yields once, and then until the time is up."""
    deadline = time.perf_counter() + seconds * trial.scale
    yield
    while time.perf_counter() < deadline:
        yield


async def call_in_tasks(trial, callers, call, seconds=SECONDS):
    """Each caller awaits `call(caller, number)` again and again. Returns the number of calls."""
    numbers = itertools.count()

    async def keep_calling(caller):
        for _ in for_a_while(trial, seconds):
            await call(caller, next(numbers))

    await asyncio.gather(*map(keep_calling, range(callers)))
    return next(numbers)


def call_in_threads(trial, callers, call):
    numbers = itertools.count()

    def keep_calling(caller):
        for _ in for_a_while(trial):
            call(caller, next(numbers))

    with ThreadPoolExecutor(callers) as pool:
        list(pool.map(keep_calling, range(callers)))
    return next(numbers)


async def ping_in_task(trial, send, handled):
    """The handler puts (number, perf_counter()) in the queue `handled`."""
    delays = []
    for number, pause in pauses(trial):
        await asyncio.sleep(pause)
        sent = time.perf_counter()
        await send(number)
        found, at = await asyncio.wait_for(handled.get(), TIMEOUT)
        expect("the message handled", found, number)
        delays.append(at - sent)
    return _percentiles(delays)


def ping_in_thread(trial, send, handled):
    delays = []
    for number, pause in pauses(trial):
        time.sleep(pause)
        sent = time.perf_counter()
        send(number)
        found, at = handled.get(timeout=TIMEOUT)
        expect("the message handled", found, number)
        delays.append(at - sent)
    return _percentiles(delays)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the work did not finish")
        time.sleep(0.002)


async def eventually(condition):
    async with asyncio.timeout(TIMEOUT):
        while not condition():
            await asyncio.sleep(0.002)


def pauses(trial):
    """Pauses between sends.

    They are uneven, so that the sends do not fall in step with a system's polling.
    """
    chance = random.Random(0)
    return [(number, chance.uniform(0.003, 0.007)) for number in range(1 + trial.count(PINGS))]


def _percentiles(delays):
    cuts = statistics.quantiles(delays[1:], n=100, method="inclusive")  # the first opens connections
    return {"p50_ms": 1000 * cuts[49], "p99_ms": 1000 * cuts[98]}
