"""The first release."""

from dataclasses import dataclass

from chaos.bank import accounts, books, customers, loans, notices, payments, wires
from postroom import App, Command, Context, View, applies

app = App("bank")
app.include(accounts.module, books.module, payments.module, wires.module, loans.make_module(version=1))
app.include(customers.module)
app.include(notices.make_module(text_limits=[notices.GATEWAY]))


@dataclass
class Transfer(Command):
    ref: str
    source: str
    target: str
    cents: int
    flaky: bool


@app.handler(keys=accounts.both_accounts, retry=accounts.MANY_RETRIES, pure=True)
async def transfer(command: Transfer, ctx: Context):
    await accounts.move_money(command, command.cents, ctx)


@app.view
@dataclass
class Statement(View):
    balance: int = 0
    digest: int = 0  # depends on the order of the events

    @applies
    def moved(self, event: accounts.Moved):
        self.balance += event.cents
        self.digest = (self.digest * 31 + event.cents) % 1_000_000_007


make_transfer = Transfer
make_charge = books.Post
