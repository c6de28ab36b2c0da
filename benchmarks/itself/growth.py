"""What a message costs in a grown database against a small one, and while a transaction is held open."""

from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from itertools import islice

from benchmarks import load, sql
from benchmarks.itself import probes
from benchmarks.itself.probes import Case, Hot, Noted, Open, Probe, make_app
from benchmarks.itself.worker import worker_process
from benchmarks.trial import expect
from postroom import App

LOG = 1_000_000
HANDLED_SHARE = 20  # one in so many of the log: to handle them all would take minutes
BACKLOG = 200_000
SMALL_BACKLOG = 10_000
WAITING = 100_000
STRETCH = 300  # of the hot line, between two gates
HANDLERS = 300
GROWTH = 50_000
HELD_SECONDS = 30
WINDOW_SECONDS = 3
FILL_BATCH = 5_000


async def long_log(trial, url):
    """The log has a million messages: 50,000 handled commands among events that have no handler."""
    total = trial.count(LOG)
    async with _pair(trial, url) as (small, grown):
        await fill(url, ((Noted if number % HANDLED_SHARE else Probe)(number) for number in range(total)))
        await grown.drain()
        expect("commands handled", sorted(await grown.take_seen()), list(range(0, total, HANDLED_SHARE)))
        return await compare(trial, small, grown, probes.senders)


async def backlog(trial, url):
    """Works off 200,000 commands once, against 10,000 three times.

    Timing only a part of the backlog could hide work that was done ahead or put off.
    """
    samples = defaultdict(list)

    async def work_off(side, url, total, repeats):
        async with worker_process(trial, url, make_app, working=False) as worker:
            for _ in range(repeats):
                await fill(url, map(Probe, range(total)))
                note(samples, side, await worker.ask(probes.work_off, trial, total))
            return await worker.peak_mb()

    with trial.database() as small_url:
        await work_off("small", small_url, trial.count(SMALL_BACKLOG), trial.repeats)
    samples["memory_mb"] = await work_off("grown", url, trial.count(BACKLOG), 1)
    return samples


async def hot_key(trial, url):
    """100,000 commands wait behind a dead letter that holds their key, while others are timed."""
    total = trial.count(WAITING)
    async with _pair(trial, url) as (small, grown):
        await fill(url, (Hot(number, gate=number == 0) for number in range(1 + total)))
        await grown.drain()
        samples = await compare(trial, small, grown, probes.senders)
        await _expect_waiting(url, total)
    return samples


async def hot_line(trial, url):
    """Times 300 commands at the head of a key's line, with and without 100,000 behind them."""
    total, stretch = trial.count(WAITING), trial.count(STRETCH)
    last_gate = (1 + trial.repeats) * (stretch + 1)

    def line(behind):
        for number in range(last_gate + 1 + behind):
            yield Hot(number, gate=number <= last_gate and number % (stretch + 1) == 0)

    async def prepare(small_url):
        await fill(small_url, line(0))

    await fill(url, line(total))
    async with _pair(trial, url, prepare=prepare) as (small, grown):
        await small.drain()
        await grown.drain()
        samples = await compare(trial, small, grown, probes.open_gate, stretch)
        await _expect_waiting(url, total)
    return samples


async def waiting_sagas(trial, url):
    """100,000 sagas wait, each with a timer. New sagas that set a timer and complete are timed."""
    total = trial.count(WAITING)
    async with _pair(trial, url) as (small, grown):
        await fill(url, (Open(number, waits=True) for number in range(total)))
        await grown.drain()
        samples = await compare(trial, small, grown, probes.senders, Open)
    async with App("bench").connect(url) as bus:
        expect("waiting sagas", await _count_sagas(bus), total)
    return samples


async def many_handlers(trial, url):
    """The app has 300 more handlers, each for a message of its own."""
    async with _pair(trial, url, unrelated=trial.count(HANDLERS)) as (small, grown):
        return await compare(trial, small, grown, probes.senders)


async def stale_statistics(trial, url):
    """ANALYZE runs after 10 commands. 50,000 more follow, with autovacuum off."""
    total = trial.count(GROWTH)
    async with _pair(trial, url) as (small, grown):
        await fill(url, map(Probe, range(10)))
        await grown.drain()
        _analyse_for_good(trial, url)
        await fill(url, map(Probe, range(10, 10 + total)))
        await grown.drain()
        load.expect_each_once(await grown.take_seen(), 10 + total)
        return await compare(trial, small, grown, probes.senders)


async def open_snapshot(trial, url):
    """A repeatable-read transaction stays open for 30 s."""

    async def hold(connection):
        connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        connection.execute("SELECT count(*) FROM pg_class")

    return await _holding(trial, url, hold, then_handled=[])


async def open_sender(trial, url):
    """A transaction that has sent a command stays open for 30 s."""
    async with App("bench").connect(url) as bus:

        async def hold(connection):
            connection.execute("BEGIN")
            await bus.send(Probe(-1), using=connection)

        return await _holding(trial, url, hold, then_handled=[-1])


async def _holding(trial, url, hold, then_handled):
    """Measures in windows of 3 s. The report compares the slowest with the median before `hold`."""
    samples = defaultdict(list)
    async with worker_process(trial, url, make_app) as worker:

        async def window():
            return (await worker.ask(probes.senders, trial, Probe, WINDOW_SECONDS))["rate"]

        samples["free_rate"] = [await window() for _ in range(trial.repeats)]
        with sql.connect(url) as connection:
            await hold(connection)
            for _ in load.for_a_while(trial, HELD_SECONDS):
                samples["held_rate"].append(await window())
            expect("the transaction", connection.info.transaction_status.name, "INTRANS")
            connection.execute("COMMIT")
        await worker.drain()
        expect("handled after the commit", await worker.take_seen(), then_handled)
        samples["memory_mb"] = await worker.peak_mb()
    return samples


@asynccontextmanager
async def _pair(trial, url, unrelated=0, prepare=None):
    """A worker on a database that stays small, and one on `url`."""
    with trial.database() as small_url:
        if prepare:
            await prepare(small_url)
        async with (
            worker_process(trial, small_url, make_app) as small,
            worker_process(trial, url, partial(make_app, unrelated=unrelated)) as grown,
        ):
            yield small, grown


async def compare(trial, small, grown, probe, *args):
    """Probes both databases in turn, after a short round that warms them up."""
    samples = defaultdict(list)
    for worker in small, grown:
        await worker.ask(probe, replace(trial, scale=trial.scale / 5), *args)
    for _ in range(trial.repeats):
        for side, worker in ("small", small), ("grown", grown):
            note(samples, side, await worker.ask(probe, trial, *args))
    samples["memory_mb"] = await grown.peak_mb()
    return samples


def note(samples, side, figures):
    samples[f"{side}_us"].append(1e6 / figures["rate"])
    samples[f"{side}_cpu_us"].append(figures["python_us"] + figures.get("server_us", 0))


async def fill(url, messages):
    async with App("bench").connect(url) as bus:
        while batch := list(islice(messages, FILL_BATCH)):
            await bus.send_all(batch)


async def _expect_waiting(url, total):
    async with App("bench").connect(url) as bus:
        (hot,) = [each for each in (await bus.admin.status()).handlers if each.name == "bench.hot"]
    expect("waiting behind the key", hot.states["waiting"], total)


async def _count_sagas(bus):
    count, page = 0, await bus.sagas.find(Case, completed=False, limit=1000)
    while page:
        count += len(page)
        page = await bus.sagas.find(Case, completed=False, limit=1000, cursor=page[-1].id)
    return count


def _analyse_for_good(trial, url):
    with sql.connect(url) as connection:
        connection.execute("ANALYZE")
        if trial.store == "postgres":  # or autovacuum might renew the statistics before the probe
            tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'postroom'")
            for (table,) in tables.fetchall():
                connection.execute(f"ALTER TABLE postroom.{table} SET (autovacuum_enabled = false)")
