"""What the shop should decide, worked out without it."""

from postroom.demo.run import Totals


def serial_loop(orders, stock):
    left = {line.sku: stock for order in orders for line in order.lines}
    accepted = []
    for order in orders:
        after = dict(left)
        for line in order.lines:
            after[line.sku] -= line.quantity
        if min(after.values()) >= 0:
            left = after
            accepted.append(order)
    lines = [line for order in accepted for line in order.lines]
    units, billed = sum(line.quantity for line in lines), sum(line.quantity * line.price for line in lines)
    return Totals(len(accepted), len(orders) - len(accepted), units, billed, len(accepted)), accepted, left
