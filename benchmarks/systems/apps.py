"""postroom in the shapes of real apps. The system `pure` gives its handlers `pure=True`.

An earlier commit runs this module too, so it may import only what that commit has.
"""

from dataclasses import dataclass

from benchmarks import load
from benchmarks.itself.shop import STOCK, decide_one_by_one, retail_orders
from benchmarks.itself.worker import peak_mb
from benchmarks.systems.postroom import (
    BULK,
    Account,
    Advance,
    Begin,
    Count,
    Deposited,
    Form,
    Process,
    all_pages,
    expect_stamped,
    sagas,
    slips,
    stamping_slip,
    working,
)
from benchmarks.trial import expect
from postroom import App, Command, Context, Reject, Retry, Saga, handles, starts
from postroom.demo import inventory, sales
from postroom.demo.messages import Restock

ROWS = 2_000
DEPOSITS = 1_000
ORDERS = 600
TROUBLED = 400  # commands or sagas, among which some fail
FAILS_EVERY = 10
AT_ONCE = Retry(delay=0)
ALONE = 0.5  # seconds of one process at a time


@dataclass
class Deposit(Command):
    number: int


@dataclass
class Troubled(Saga):
    """One in ten is rejected at its last step, and another one in ten has to retry its second."""

    steps: int = 0

    @starts(by="number")
    async def begin(self, command: Begin, ctx: Context):
        self.steps = 1
        ctx.send(Advance(command.number))

    @handles(by="number")
    async def advance(self, command: Advance, ctx: Context):
        self.steps += 1
        if self.steps == 2 and command.number % FAILS_EVERY == 1 and ctx.attempt == 1:
            raise ConnectionError("the first attempt fails")
        if self.steps < load.STEPS:
            ctx.send(Advance(command.number))
        elif command.number % FAILS_EVERY == 0:
            raise Reject("the last step is refused")
        else:
            self.complete()


async def own_sql(trial, url):
    """Sends 2,000 commands, 500 at a time. A `def` handler adds one ORM object to its Session."""
    from sqlalchemy.orm import Session

    from benchmarks.itself import inserts

    app, total = App("bench"), trial.count(ROWS)

    @app.handler
    def insert(command: Count, session: Session):
        session.add(inserts.Reading(number=command.number))

    with inserts.table(url) as engine:
        async with working(app, url) as bus:
            await bus.send_all(Count(-1) for _ in range(load.WARM_UP))
            await bus.drain()
            figures = await _work_off(trial, bus, [Count(number) for number in range(total)])
        load.expect_each_once([number for number in inserts.numbers(engine) if number >= 0], total)
    return figures


async def hot_aggregate(trial, url):
    """Sends 1,000 commands on one key. Each loads the same aggregate and emits an event."""
    return await _deposits(trial, url, trial.count(DEPOSITS))


async def hot_rejections(trial, url):
    """Sends 400 commands to the hot aggregate. Every tenth emits and is then rejected."""
    return await _deposits(trial, url, trial.count(TROUBLED), rejects=True)


async def hot_retries(trial, url):
    """Sends 400 commands to the hot aggregate. Every tenth fails once, and is retried with no delay."""
    return await _deposits(trial, url, trial.count(TROUBLED), retries=True)


async def real_orders(trial, url):
    """Puts the first 600 Online Retail orders through the demo's sales and inventory.

    Each commit runs its own version of the demo. The decisions must equal those of a plain loop.
    """
    orders = retail_orders(trial)[: trial.count(ORDERS)]
    app = App("shop")
    app.include(sales.module, inventory.module)
    async with working(app, url) as bus:
        skus = sorted({line.sku for order in orders for line in order.lines})
        await bus.send_all(Restock(sku, STOCK) for sku in skus)
        await bus.drain()
        figures = await _work_off(trial, bus, orders)
        found = [(await bus.streams.load(inventory.Reservation, each.order_id)).status for each in orders]
    expect("the decisions", found, list(decide_one_by_one(orders)))
    return figures


async def app_sagas(trial, url):
    """Runs 1,000 sagas of four steps."""
    return {**await sagas(trial, url, share=0.5), "memory_mb": peak_mb()}


async def app_slips(trial, url):
    """Runs 1,000 slips of four steps."""
    return {**await slips(trial, url, share=0.5), "memory_mb": peak_mb()}


async def batch_bulk(trial, url):
    """Sends 20,000 commands, 500 at a time, to a handler with `batch=500`. The peers run their `bulk`."""
    app, seen, total = App("bench"), [], trial.count(BULK)

    @app.handler(batch=load.BATCH)
    async def count(commands: list[Count]):
        seen.extend([command.number for command in commands])

    async with working(app, url) as bus:
        figures = await _work_off(trial, bus, [Count(number) for number in range(total)])
    load.expect_each_once(seen, total)
    return figures


async def troubled_sagas(trial, url):
    """Runs 400 `Troubled` sagas."""
    app, total = App("bench"), trial.count(TROUBLED)
    app.saga(retry=AT_ONCE, **trial.options)(Troubled)
    async with working(app, url) as bus:
        figures = await _work_off(trial, bus, [Begin(number) for number in range(total)])
        found = {int(saga.id): saga.state.steps for saga in await all_pages(bus.sagas.find, Troubled)}
    expect("the steps", found, {number: load.STEPS - (number % FAILS_EVERY == 0) for number in range(total)})
    return figures


async def lone_command(trial, url):
    """For half a second, sends each command only when the last has ended."""
    async with working(_bank(trial), url) as bus:
        total, figures = await _one_at_a_time(trial, lambda number: bus.call(Deposit(number)))
    expect("the balance", await _balance(url), total)
    return figures


async def lone_saga(trial, url):
    """For half a second, starts each saga only when the last has ended."""
    app = App("bench")
    app.saga(**trial.options)(Process)

    async def run(number):
        await bus.send(Begin(number))
        await bus.drain()

    async with working(app, url) as bus:
        total, figures = await _one_at_a_time(trial, run)
        found = await all_pages(bus.sagas.find, Process, completed=True)
    load.expect_each_once([int(saga.id) for saga in found if saga.state.steps == load.STEPS], total)
    return figures


async def lone_slip(trial, url):
    """For half a second, starts each slip only when the last has ended."""
    app = App("bench")
    slip = stamping_slip(trial, app)

    async def run(number):
        await bus.slips.start(Form(number), slip)
        await bus.drain()

    async with working(app, url) as bus:
        total, figures = await _one_at_a_time(trial, run)
        await expect_stamped(bus, total)
    return figures


def _bank(trial, rejects=False, retries=False):
    app = App("bench")

    @app.handler(keys=lambda command: ["account:0"], retry=AT_ONCE, **trial.options)
    async def deposit(command: Deposit, ctx: Context):
        account = await ctx.load(Account, "0")
        account.emit(Deposited(1))
        if command.number % FAILS_EVERY == 0:
            if rejects:
                raise Reject("the deposit is refused")
            if retries and ctx.attempt == 1:
                raise ConnectionError("the first attempt fails")

    return app


async def _deposits(trial, url, total, rejects=False, retries=False):
    async with working(_bank(trial, rejects, retries), url) as bus:
        figures = await _work_off(trial, bus, [Deposit(number) for number in range(total)])
    expect("the balance", await _balance(url), total - rejects * len(range(0, total, FAILS_EVERY)))
    return figures


async def _balance(url):
    async with App("bench").connect(url) as bus:  # a new one has nothing cached
        return (await bus.streams.load(Account, "0")).balance


async def _work_off(trial, bus, commands):
    with trial.stopwatch() as watch:
        for batch in load.batches(len(commands)):
            await bus.send_all(commands[batch.start : batch.stop])
        await bus.drain()
    return {**watch.figures(len(commands)), "memory_mb": peak_mb()}


async def _one_at_a_time(trial, run):
    with trial.stopwatch() as watch:
        total = await load.call_in_tasks(trial, 1, lambda _, number: run(number), ALONE)
    return total, {**watch.figures(total), "memory_mb": peak_mb()}
