"""A small app for the blocking tests."""

from dataclasses import dataclass

from postroom import Aggregate, App, Command, Context, Event, Reject, View, applies


@dataclass
class Deposit(Command[int]):
    account: str
    amount: int


@dataclass
class Deposited(Event):
    amount: int


@dataclass
class Account(Aggregate):
    balance: int = 0

    def deposit(self, amount: int) -> int:
        self.emit(Deposited(amount))
        return self.balance

    @applies
    def deposited(self, event: Deposited) -> None:
        self.balance += event.amount


@dataclass
class Statement(View):
    lines: int = 0

    @applies
    def deposited(self, event: Deposited) -> None:
        self.lines += 1


def make_app() -> App:
    app = App("bank")
    app.view(Statement)

    @app.handler(keys=lambda command: [command.account])
    def deposit(command: Deposit, ctx: Context) -> int:
        if command.amount <= 0:
            raise Reject("Not a deposit.", code="amount")
        return ctx.load_sync(Account, command.account).deposit(command.amount)

    return app
