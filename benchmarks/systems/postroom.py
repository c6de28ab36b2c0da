"""postroom with its default settings, through its public API."""

import asyncio
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass

from benchmarks import load
from benchmarks.trial import expect
from postroom import (
    Aggregate,
    App,
    Command,
    Context,
    Event,
    RoutingSlip,
    Saga,
    View,
    applies,
    handles,
    starts,
)

BULK = 20_000
PROCESSES = 2_000


@dataclass
class Count(Command):
    number: int


@dataclass
class WarmUp(Command):
    pass


@dataclass
class Begin(Command):
    number: int


@dataclass
class Advance(Command):
    number: int


@dataclass
class Process(Saga):
    steps: int = 0

    @starts(by="number")
    async def begin(self, command: Begin, ctx: Context):
        self.steps = 1
        ctx.send(Advance(command.number))

    @handles(by="number")
    async def advance(self, command: Advance, ctx: Context):
        self.steps += 1
        if self.steps < load.STEPS:
            ctx.send(Advance(command.number))
        else:
            self.complete()


@dataclass
class Form:
    number: int
    steps: int = 0


@dataclass
class Deposited(Event):
    amount: int


@dataclass
class Account(Aggregate):
    balance: int = 0

    @applies
    def deposited(self, event: Deposited):
        self.balance += event.amount


@dataclass
class Balance(View):
    total: int = 0

    @applies
    def deposited(self, event: Deposited):
        self.total += event.amount


async def one_sender(trial, url):
    """One sender awaits each send, for a second."""
    return await _senders(trial, url, 1)


async def many_senders(trial, url):
    """64 senders each await every send, for a second."""
    return await _senders(trial, url, load.CALLERS)


async def bulk(trial, url):
    """Sends 20,000 commands, 500 at a time."""

    async def send(bus):
        total = trial.count(BULK)
        for batch in load.batches(total):
            await bus.send_all(map(Count, batch))
        return total

    return await _commands(trial, url, send)


async def sagas(trial, url, share=1):
    """Runs 2,000 sagas of four steps, each of which saves state."""
    app, total = App("bench"), trial.count(share * PROCESSES)
    app.saga(**trial.options)(Process)
    async with working(app, url) as bus:
        with trial.stopwatch() as watch:
            for batch in load.batches(total):
                await bus.send_all(map(Begin, batch))
            await bus.drain()
        found = await all_pages(bus.sagas.find, Process, completed=True)
    load.expect_each_once([int(saga.id) for saga in found if saga.state.steps == load.STEPS], total)
    return watch.figures(total)


async def slips(trial, url, share=1):
    """Runs 2,000 slips of four steps. They are compared with the peers' `sagas`."""
    app, total = App("bench"), trial.count(share * PROCESSES)
    slip = stamping_slip(trial, app)
    async with working(app, url) as bus:
        with trial.stopwatch() as watch:
            for batch in load.batches(total):
                await asyncio.gather(*(bus.slips.start(Form(number), slip) for number in batch))
            await bus.drain()
        await expect_stamped(bus, total)
    return watch.figures(total)


def stamping_slip(trial, app):
    async def stamp(form: Form):
        form.steps += 1

    return RoutingSlip(
        [app.activity(f"app://bench/{step}", **trial.options)(stamp) for step in range(load.STEPS)]
    )


async def expect_stamped(bus, total):
    forms = [Form(**each.document) for each in await all_pages(bus.slips.find, status="completed")]
    load.expect_each_once([form.number for form in forms if form.steps == load.STEPS], total)


async def one_caller(trial, url):
    """Loads, appends one event and saves, over 100 aggregates, for a second."""
    return await _callers(trial, url, 1)


async def many_callers(trial, url):
    """As `one_caller`, with 64 callers that never conflict."""
    return await _callers(trial, url, load.CALLERS)


async def replay(trial, url):
    """Loads a stream of 20,000 events, with no cache or snapshot."""
    total, watch = trial.count(load.STREAM), trial.stopwatch()
    await _deposit(url, {0: total})
    for _ in range(load.REPLAYS):
        async with App("bench").connect(url) as bus:  # a new one has nothing cached
            with watch:
                account = await bus.streams.load(Account, "0")
        expect("the balance", account.balance, total)
    return watch.figures(total * load.REPLAYS)


async def view(trial, url):
    """Folds 30,000 events into 100 totals. They have their positions already, as in a running system."""
    app, total = App("bench"), trial.count(load.LOG)
    app.view(Balance)
    await _deposit(url, load.shares(total))
    async with App("bench").connect(url) as bus:
        await bus.drain()  # PostgreSQL's events get their positions from a worker, as they are written
    async with app.connect(url) as bus:
        with trial.stopwatch() as watch:
            await bus.drain()
        found = await all_pages(bus.views.find, Balance)
    expect("the balances", {int(each.id): each.total for each in found}, load.shares(total))
    return watch.figures(total)


async def latency(trial, url):
    """Times 200 sends until the handler starts. Each comes 3 to 7 ms after the last was handled."""
    app, handled = App("bench"), asyncio.Queue()

    @app.handler
    async def count(command: Count):
        handled.put_nowait((command.number, time.perf_counter()))

    async with working(app, url) as bus:
        return await load.ping_in_task(trial, lambda number: bus.send(Count(number)), handled)


@asynccontextmanager
async def working(app, url):
    @app.handler
    async def warm_up(command: WarmUp):
        pass

    async with app.run(url) as bus:
        await asyncio.gather(*(bus.send(WarmUp()) for _ in range(load.WARM_UP)))
        await bus.drain()
        yield bus


async def _senders(trial, url, senders):
    return await _commands(
        trial, url, lambda bus: load.call_in_tasks(trial, senders, lambda _, number: bus.send(Count(number)))
    )


async def _commands(trial, url, send):
    app, seen = App("bench"), []

    @app.handler
    async def count(command: Count):
        seen.append(command.number)

    async with working(app, url) as bus:
        with trial.stopwatch() as watch:
            total = await send(bus)
            await bus.drain()
    load.expect_each_once(seen, total)
    return watch.figures(total)


async def _callers(trial, url, callers):
    rounds, sent = load.own_aggregates(callers), Counter()

    async def deposit(caller, _):
        index = next(rounds[caller])
        async with bus.streams.edit(Account, str(index)) as account:
            account.emit(Deposited(1))
        sent[index] += 1

    await _deposit(url, dict.fromkeys(range(load.AGGREGATES), 1))
    async with App("bench").connect(url) as bus:
        with trial.stopwatch() as watch:
            total = await load.call_in_tasks(trial, callers, deposit)
    async with App("bench").connect(url) as bus:
        found = {index: (await bus.streams.load(Account, str(index))).balance - 1 for index in sent}
    expect("the balances", found, sent)
    return watch.figures(total)


async def _deposit(url, counts):
    """Writes the events in rounds, so that the aggregates' events are mixed in the log."""

    async def deposit(index, count):
        async with bus.streams.edit(Account, str(index)) as account:
            for _ in range(count):
                account.emit(Deposited(1))

    async with App("bench").connect(url) as bus:
        for portions in load.rounds(counts):
            await asyncio.gather(*(deposit(index, count) for index, count in portions.items()))


async def all_pages(find, *args, **filters):
    found = page = await find(*args, **filters)
    while page := page and await find(*args, **filters, cursor=page[-1].id):
        found += page
    return found
