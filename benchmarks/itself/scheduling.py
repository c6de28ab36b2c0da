"""What runs next: the wait behind a backlog, the cost of waiting work, rate limits and batches.

A backlog is 200,000 commands without keys, of one handler and one `fair_by` value. Each waits 10 ms, and
the worker runs them meanwhile. The timed messages go to another handler, to the same one with
`priority=10`, or to the same one under another `fair_by` value.
"""

import asyncio
import gc
import statistics
import time
from bisect import bisect_left
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from functools import partial
from itertools import repeat

from benchmarks import load
from benchmarks.itself import campaign, inserts, probes
from benchmarks.itself.campaign import Export, Mail, ResetPassword, Throttled, Turn, make_app
from benchmarks.itself.growth import BACKLOG, WAITING, compare, fill, note
from benchmarks.itself.probes import Probe
from benchmarks.itself.worker import worker_process
from benchmarks.trial import TIMEOUT, expect
from postroom.cli.commands.worker import GC_THRESHOLD

TENANTS = 10_000
FEW_EXPORTS = 200  # enough to take as many slots as those of all the tenants do
LIMITED_SECONDS = 5
LIMITED_WORKERS = 3
ROWS = 10_000

_BULK_MAIL = Mail("campaign")
# By the names in catalog.OVERTAKERS: each message, and its options.
_OVERTAKERS = {
    "handler": (ResetPassword(), {}),
    "priority": (Mail("campaign", is_timed=True), {"priority": 10}),
    "tenant": (Mail("other", is_timed=True), {}),
}


async def routed_backlog(trial, url):
    """Times 200 messages of each case, each sent 3 to 7 ms after the last has started.

    Before each case the backlog is filled up again, and routed while its handler is paused.
    """
    total, sent, samples = trial.count(BACKLOG), 0, {}
    async with _sender_and_worker(trial, url) as (bus, worker):
        for case in _OVERTAKERS:
            await bus.admin.pause("bench.mail")
            lacking = total - sent + await worker.ask(campaign.mails_sent)
            await fill(url, repeat(_BULK_MAIL, lacking))
            sent += lacking
            await worker.drain()
            await bus.admin.resume("bench.mail")
            delays = []
            for _, pause in load.pauses(trial):
                await asyncio.sleep(pause)
                delays += (await _overtake(bus, worker, [case])).values()
            samples[f"{case}_p50_ms"] = statistics.median(delays)
            samples[f"{case}_p99_ms"] = statistics.quantiles(delays, n=100, method="inclusive")[98]
            samples[f"{case}_left"] = sent - await worker.ask(campaign.mails_sent)
    return samples


async def fresh_backlog(trial, url):
    """Times one message of each case, sent as soon as the backlog's one `send_all` returns.

    None of the backlog is routed by then. Each sample has a new database, and another case goes first.
    """
    samples, cases = defaultdict(list), list(_OVERTAKERS)
    for index in range(trial.repeats):
        first = index % len(cases)
        with trial.database() as own_url:
            async with _sender_and_worker(trial, own_url) as (bus, worker):
                await bus.send_all(repeat(_BULK_MAIL, trial.count(BACKLOG)))
                for case, delay in (await _overtake(bus, worker, cases[first:] + cases[:first])).items():
                    samples[f"{case}_ms"].append(delay)
    return samples


@asynccontextmanager
async def _sender_and_worker(trial, url):
    async with make_app([]).connect(url) as bus, worker_process(trial, url, make_app) as worker:
        await worker.ask(_collect_less)
        await _overtake(bus, worker, _OVERTAKERS)  # opens connections and prepares statements
        yield bus, worker


async def _collect_less(bus, seen):
    """Sets the threshold of `postroom worker`. With Python's, a full collection comes every few seconds."""
    gc.set_threshold(GC_THRESHOLD)


async def _overtake(bus, worker, cases):
    """Sends the message of each case. Returns the ms from the start of its send to that of its handler."""
    sent = {}
    for case in cases:
        message, options = _OVERTAKERS[case]
        sent[case] = getattr(message, "tenant", None), time.monotonic()
        await bus.send(message, **options)
    started = await worker.ask(campaign.starts, len(sent))
    return {case: 1000 * (started[tenant] - at) for case, (tenant, at) in sent.items()}


async def many_tenants(trial, url):
    """A handler whose calls hang has a command for each of 10,000 `fair_by` values, against 200 of one.

    Another handler's commands are timed.
    """
    total = trial.count(TENANTS)
    async with _pair(trial, url) as (small_url, small, grown):
        for each, exports in (small_url, repeat(Export(0), FEW_EXPORTS)), (url, map(Export, range(total))):
            await fill(each, exports)
            await _routed(each, "bench.export")
        samples = await compare(trial, small, grown, campaign.senders)
        expect("exports unfinished", (await _routed(url, "bench.export")).backlog, total)
        for worker in small, grown:
            await worker.ask(campaign.release)
    return samples


async def tenant_turns(trial, url):
    """Works off 10,000 commands, each with a `fair_by` value of its own, against all with the same."""
    total, samples = trial.count(TENANTS), defaultdict(list)
    async with _pair(trial, url, working=False) as (small_url, small, grown):
        for _ in range(trial.repeats):
            for side, each, worker, tenants in ("small", small_url, small, 1), ("grown", url, grown, total):
                await fill(each, (Turn(number % tenants, number) for number in range(total)))
                note(samples, side, await worker.ask(probes.work_off, trial, total))
        samples["memory_mb"] = await grown.peak_mb()
    return samples


async def limit_waiters(trial, url):
    """100,000 commands wait for a limit of one a day, while others are timed."""
    total = trial.count(WAITING)
    async with _pair(trial, url) as (_, small, grown):
        await fill(url, repeat(Throttled(), 1 + total))
        await _routed(url, "bench.throttled")
        samples = await compare(trial, small, grown, campaign.senders)
        expect("waiting for the limit", (await _routed(url, "bench.throttled")).backlog, total)
    return samples


async def many_schedules(trial, url):
    """100,000 schedules are due in a day, while commands are timed."""
    when = {"every": timedelta(days=1), "missed": "skip"}
    async with make_app([]).connect(url) as bus:
        for batch in load.batches(trial.count(WAITING)):
            await asyncio.gather(*(bus.schedules.set(str(number), Probe(-1), **when) for number in batch))
    async with _pair(trial, url) as (_, small, grown):
        return await compare(trial, small, grown, campaign.senders)


@asynccontextmanager
async def _pair(trial, url, **options):
    """The URL of a database that stays small, a worker on it, and one on `url`."""
    with trial.database() as small_url:
        async with (
            worker_process(trial, small_url, make_app, **options) as small,
            worker_process(trial, url, make_app, **options) as grown,
        ):
            yield small_url, small, grown


async def _routed(url, handler):
    """The handler's status, once it has nothing unrouted. `drain` would wait for the work too."""
    async with make_app([]).connect(url) as bus, asyncio.timeout(TIMEOUT):
        while True:
            began = time.monotonic()
            (found,) = [each for each in (await bus.admin.status()).handlers if each.name == handler]
            if not found.unrouted:
                return found
            await asyncio.sleep(2 * (time.monotonic() - began))  # a status counts the whole backlog


async def slow_limit(trial, url):
    return await _limited(trial, url, 20)


async def fast_limit(trial, url):
    return await _limited(trial, url, 1000)


async def _limited(trial, url, rate):
    """Three workers share five seconds' worth of commands, once.

    Handlers note their own starts, so any delay after the database has admitted one counts. The use is the
    rate from the first start to the last.
    """
    total, seen = trial.count(rate * LIMITED_SECONDS), []
    async with AsyncExitStack() as stack:
        make = partial(campaign.limited_app, rate=rate)
        crew = [
            await stack.enter_async_context(worker_process(trial, url, make)) for _ in range(LIMITED_WORKERS)
        ]
        await fill(url, map(Probe, range(total)))
        async with asyncio.timeout(TIMEOUT):
            while len(seen) < total:
                await asyncio.sleep(0.25 * trial.scale)
                for worker in crew:
                    seen += await worker.take_seen()
    load.expect_each_once([number for number, _ in seen], total)
    starts = sorted(at for _, at in seen)
    return {"limit": rate, "most": most_in_a_second(starts), "rate": (total - 1) / (starts[-1] - starts[0])}


def most_in_a_second(starts):
    """Of these sorted times, in any span of a second."""
    return max(bisect_left(starts, at + 1) - index for index, at in enumerate(starts))


async def batches(trial, url):
    """A worker works off 10,000 commands that were sent before, adding an ORM object for each.

    The loop adds and commits one at a time, for a second, in the same database.
    """
    samples, total, expected = defaultdict(list), trial.count(ROWS), 0
    async with worker_process(trial, url, inserts.make_app, working=False) as worker:
        with inserts.table(url) as engine:
            for _ in range(trial.repeats):
                with trial.stopwatch() as watch:
                    looped = inserts.commit_each(engine, load.for_a_while(trial))
                samples["loop_rate"].append(looped / watch.wall)
                await fill(url, map(Probe, range(total)))
                samples["batch_rate"].append((await worker.ask(probes.work_off, trial, total))["rate"])
                expected += looped + total
            expect("rows", inserts.count(engine), expected)
    return samples
