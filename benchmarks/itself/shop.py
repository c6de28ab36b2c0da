"""Real orders through the demo's sales and inventory, where they contend for products."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from benchmarks import load
from benchmarks.itself.worker import worker_process
from benchmarks.trial import Skipped, expect
from postroom import App
from postroom.demo import inventory, sales
from postroom.demo.inventory import Reservation
from postroom.demo.messages import Restock
from postroom.demo.orders import read_orders

STOCK = 500
WAIT = 0.02


async def orders(trial, url):
    """Runs the Online Retail orders until each is reserved or rejected, as a plain loop would decide.

    Orders that share a product run in turn, which bounds the gain.
    """
    return await _three_ways(trial, url, 0)


async def slow_orders(trial, url):
    """As `orders`, with a wait of 20 ms in the reservation."""
    return await _three_ways(trial, url, WAIT)


def retail_orders(trial):
    files = sorted(Path(trial.orders).glob("*.csv"))
    if not files:
        raise Skipped("the Online Retail CSV files were not found; name their folder with --orders")
    return read_orders(files)[0]


async def _three_ways(trial, url, wait):
    """Runs each of the three set-ups only once, as a serial run alone waits for half a minute."""
    orders = retail_orders(trial)
    orders = orders[: trial.count(len(orders))]
    with trial.database() as second, trial.database() as third:
        return {
            "orders": len(orders),
            "rate_serial": await _run(trial, url, orders, wait, workers=1, serial=True),
            "rate_1": await _run(trial, second, orders, wait, workers=1),
            "rate_3": await _run(trial, third, orders, wait, workers=3),
        }


async def _run(trial, url, orders, wait, workers, serial=False):
    make_app = partial(_shop, wait=wait, serial=serial)
    skus = sorted({line.sku for order in orders for line in order.lines})
    async with AsyncExitStack() as stack:
        bus = await stack.enter_async_context(make_app([]).connect(url))
        crew = [await stack.enter_async_context(worker_process(trial, url, make_app)) for _ in range(workers)]
        await bus.send_all(Restock(sku, STOCK) for sku in skus)
        await crew[0].drain()
        with trial.stopwatch() as watch:
            for batch in load.batches(len(orders)):
                await bus.send_all(orders[batch.start : batch.stop])
            await crew[0].drain()
        # The handler is pure, so a call may be thrown away and made again.
        reserved = {id for each in crew for id in await each.take_seen()}
        expect("the orders that reached the reservation", reserved, {order.order_id for order in orders})
        found = [(await bus.streams.load(Reservation, order.order_id)).status for order in orders]
    expect("the decisions", found, list(decide_one_by_one(orders)))
    return len(orders) / watch.wall


def _shop(seen, wait, serial):
    app = App("shop", serial=serial)
    app.include(sales.module, inventory.module)

    @app.behavior
    async def slow_reservation(call, proceed):
        if call.handler == "inventory.reserve":
            seen.append(call.message.order_id)
            if wait:
                await asyncio.sleep(wait)
        return await proceed()

    return app


def decide_one_by_one(orders):
    sold = Counter()
    for order in orders:
        wanted = Counter()
        for line in order.lines:
            wanted[line.sku] += line.quantity
        fits = all(sold[sku] + units <= STOCK for sku, units in wanted.items())
        if fits:
            sold += wanted
        yield "accepted" if fits else "rejected"
