"""Takes orders, prices them, and cancels them."""

from collections import Counter, defaultdict
from decimal import Decimal

from postroom import Context, Module, Reject
from postroom.demo.messages import CancelOrder, OrderCancelled, OrderPlaced, PlaceOrder

module = Module("sales")


# Without these keys a later order could overtake an earlier one here and reach the last units first.
@module.handler(keys=lambda order: [f"sales:{line.sku}" for line in order.lines], pure=True)
async def place_order(order: PlaceOrder, ctx: Context) -> None:
    if not order.lines or any(line.quantity <= 0 for line in order.lines):
        raise Reject("an order needs at least one line, and every quantity must be positive")
    quantities: Counter[str] = Counter()
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for line in order.lines:  # a product may be on several lines
        quantities[line.sku] += line.quantity
        amounts[line.sku] += line.quantity * line.price
    ctx.publish(OrderPlaced(order.order_id, dict(quantities), dict(amounts), order.customer))


# A cancellation joins the same lines. Its stock so goes to orders sent after it, never to an earlier
# one that happens to be slow.
@module.handler(keys=lambda order: [f"sales:{sku}" for sku in order.quantities], pure=True)
async def cancel_order(order: CancelOrder, ctx: Context) -> None:
    ctx.publish(OrderCancelled(order.order_id, order.quantities, order.amounts, order.reason))
