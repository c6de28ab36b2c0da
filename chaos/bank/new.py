"""The second release: a newer Transfer, a command that the first does not know, a newer view and workflow."""

from dataclasses import dataclass
from decimal import Decimal

from chaos.bank import accounts, books, customers, loans, notices, payments, wires
from postroom import App, Command, Context, View, applies

app = App("bank")
app.include(accounts.module, books.module, payments.module, wires.module, loans.make_module(version=2))
app.include(customers.module)
app.include(notices.make_module(text_limits=[notices.GATEWAY, notices.LINES]))


@dataclass
class Transfer(Command, version=2):
    ref: str
    source: str
    target: str
    amount: Decimal
    flaky: bool

    @classmethod
    def upcast(cls, data, version):
        data["amount"] = str(Decimal(data.pop("cents")) / 100)
        return data


@dataclass
class Charge(Command):
    ref: str
    source: str
    target: str
    cents: int


@app.handler(keys=accounts.both_accounts, retry=accounts.MANY_RETRIES, pure=True)
async def transfer(command: Transfer, ctx: Context):
    await accounts.move_money(command, int(command.amount * 100), ctx)


@app.handler(keys=books.both_books, retry=accounts.MANY_RETRIES)
def charge(command: Charge, db: books.Database, ctx: Context):
    books.enter(command, db, ctx)


@app.view
@dataclass
class Statement(View, version=2):
    balance: int = 0
    digest: int = 0
    moves: int = 0

    @applies
    def moved(self, event: accounts.Moved):
        self.balance += event.cents
        self.digest = (self.digest * 31 + event.cents) % 1_000_000_007
        self.moves += 1


def make_transfer(ref, source, target, cents, flaky):
    return Transfer(ref, source, target, Decimal(cents) / 100, flaky)


make_charge = Charge
