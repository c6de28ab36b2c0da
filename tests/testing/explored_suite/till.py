"""An app that charges a card again after a crash, unless the card is told to go by idempotency keys."""

from dataclasses import dataclass, field

from postroom import App, Command, Context

app = App("till")


@dataclass
class Charge(Command):
    amount: int


@dataclass
class Card:
    uses_keys: bool
    charges: dict = field(default_factory=dict)

    @property
    def total(self):
        return sum(self.charges.values())


@app.handler
async def charge(command: Charge, ctx: Context, card: Card):
    card.charges[ctx.idempotency_key if card.uses_keys else len(card.charges)] = command.amount
