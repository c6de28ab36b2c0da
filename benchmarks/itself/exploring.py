"""How many runs of a small scenario `explore` makes in a second."""

from dataclasses import dataclass

from benchmarks.systems.postroom import Account, Deposited
from benchmarks.trial import expect
from postroom import App, Command, Context
from postroom.testing import Harness, explore

RUNS = 200
DEPOSITS = 5  # each makes two deliveries


@dataclass
class Deposit(Command):
    account: str


async def exploring(trial, url):
    """Times 200 runs, the search included, with the default of one crash and a new seed for each sample.

    A run opens a Harness, sends five commands together, checks the outcome and closes. Each command loads
    an aggregate of its own and emits an event, which a second handler takes. `url` is unused, as a Harness
    has a throwaway file.
    """
    app, receipts = App("bench"), set()

    @app.handler(keys=lambda command: [command.account])
    async def deposit(command: Deposit, ctx: Context):
        (await ctx.load(Account, command.account)).emit(Deposited(1))

    @app.handler
    async def send_receipt(event: Deposited, ctx: Context):
        receipts.add(ctx.idempotency_key)

    async def scenario():
        receipts.clear()
        async with Harness(app) as harness:
            await harness.send_all([Deposit(str(number)) for number in range(DEPOSITS)])
            expect("deposits", len(harness.messages(Deposited)), DEPOSITS)
        expect("receipts", len(receipts), DEPOSITS)

    await scenario()  # to warm up
    runs, rates = trial.count(RUNS), []
    for seed in range(trial.repeats):
        with trial.stopwatch() as watch:
            exploration = await explore(scenario, runs=runs, seed=seed)
        expect("runs", exploration.runs, runs)
        rates.append(runs / watch.wall)
    return {"runs_per_second": rates}
