"""A bank that charges any card but the test cards, and refunds cancelled orders."""

from dataclasses import dataclass
from decimal import Decimal

from postroom import Aggregate, Context, Event, Limit, Module, Reject, applies
from postroom.demo.messages import CardCharged, ChargeCard, ChargePending, OrderCancelled
from postroom.demo.simulation import DECLINED_CARD, FLAKY_CARD, UNCONFIRMED_CARD

module = Module("bank")

# What the bank allows the shop, for charges and refunds together and however many workers run.
REQUESTS = Limit("shop.bank", rate=1000)


@dataclass
class CardRefunded(Event):
    amount: Decimal


@dataclass
class Charge(Aggregate):
    """What the customer has paid for one order."""

    amount: Decimal = Decimal(0)

    @applies
    def charged(self, event: CardCharged) -> None:
        self.amount += event.amount

    @applies
    def refunded(self, event: CardRefunded) -> None:
        self.amount -= event.amount


@module.handler(limits=[REQUESTS])
async def charge_card(command: ChargeCard, ctx: Context) -> None:
    if command.card == FLAKY_CARD and ctx.attempt == 1:
        raise ConnectionError("the bank did not answer (a simulated fault)")
    if command.card == DECLINED_CARD:
        raise Reject("the card was declined")
    if command.card == UNCONFIRMED_CARD:
        ctx.publish(ChargePending(command.order_id))
        return
    charge = await ctx.load(Charge, command.order_id)
    charge.emit(CardCharged(command.order_id, command.amount))


# When the limit is reached, a customer who is owed money goes before those who have yet to pay.
@module.handler(limits=[REQUESTS], priority=10)
async def refund(event: OrderCancelled, ctx: Context) -> None:
    charge = await ctx.load(Charge, event.order_id)
    if charge.amount:
        charge.emit(CardRefunded(charge.amount))
