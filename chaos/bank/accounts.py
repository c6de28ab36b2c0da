"""Event-sourced accounts. They refuse overdrafts, so the outcome of a transfer depends on order."""

from dataclasses import dataclass

from postroom import Aggregate, Command, Context, Event, Module, Reject, Retry, applies

module = Module("accounts")
# A worker's death uses an attempt of a delivery that ran alone, and here workers die all the time.
MANY_RETRIES = Retry(50, delay=0.05, factor=1)


@dataclass
class Deposit(Command):
    ref: str
    target: str
    cents: int


@dataclass
class Moved(Event):
    ref: str
    cents: int
    balance: int


@dataclass
class Account(Aggregate, snapshot_every=50):
    balance: int = 0

    def move(self, ref, cents):
        if self.balance + cents < 0:
            raise Reject("overdrawn")
        self.emit(Moved(ref, cents, self.balance + cents))

    @applies
    def moved(self, event: Moved):
        self.balance += event.cents


def both_accounts(command):
    return [f"account:{command.source}", f"account:{command.target}"]


# Transfers are pure and this is not, so both kinds take turns on the same keys.
@module.handler(keys=lambda command: [f"account:{command.target}"], retry=MANY_RETRIES)
async def deposit(command: Deposit, ctx: Context):
    (await ctx.load(Account, command.target)).move(command.ref, command.cents)


async def move_money(command, cents, ctx):
    accounts = await ctx.load_all(Account, [command.source, command.target])
    accounts[command.target].move(command.ref, cents)  # first, so that a refusal has something to undo
    accounts[command.source].move(command.ref, -cents)
    if command.flaky and ctx.attempt == 1:
        raise RuntimeError("planned failure")
