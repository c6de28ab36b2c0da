"""What an indexed page of a large view costs, against one of a small view."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from benchmarks.itself.growth import fill
from benchmarks.trial import expect
from postroom import App, Event, View, applies

DOCUMENTS = {"small": 10_000, "large": 1_000_000}
STATUSES = ("placed", "paid", "shipped", "returned")
PAGE = 50
PAGES = 200


@dataclass
class Ordered(Event):
    number: int


def total_of(number):
    return Decimal(number * 7919 % 100_003).scaleb(-2)


@dataclass
class Order(View, indexes=[("status", "total")]):
    status: str = ""
    total: Decimal = Decimal(0)

    @applies(by="number")
    def ordered(self, event: Ordered):
        self.status, self.total = STATUSES[event.number % len(STATUSES)], total_of(event.number)


async def indexed_page(trial, url):
    """Reads a page of 50 from the middle of one status, by falling total, in views of two sizes.

    Both views are built from events, with an index on the status and a decimal total. A sample reads the
    same page 200 times from each in turn, so the page is in the cache.
    """
    app, samples = App("bench"), defaultdict(list)
    app.view(Order)
    with trial.database() as small_url:
        async with app.connect(small_url) as small, app.connect(url) as large:
            sides = {}
            for side, bus, address in ("small", small, small_url), ("large", large, url):
                count = max(trial.count(DOCUMENTS[side]), 4 * len(STATUSES) * PAGE)
                await fill(address, map(Ordered, range(count)))
                await bus.drain(timeout=3600)
                sides[side] = await _middle_page(bus, count)
            pages = trial.count(PAGES)
            for _ in range(trial.repeats):
                for side, read in sides.items():
                    with trial.stopwatch() as watch:
                        for _ in range(pages):
                            await read()
                    samples[f"{side}_page_ms"].append(1000 * watch.wall / pages)
    return samples


async def _middle_page(bus, count):
    """A function that reads the page in the middle of the paid orders, and has been checked once."""
    paid = sorted(range(1, count, len(STATUSES)), key=lambda number: (-total_of(number), str(number)))
    last, *wanted = map(str, paid[len(paid) // 2 :][: 1 + PAGE])
    cursor = bus.views.cursor(await bus.views.get(Order, last), "-total")

    def read():
        return bus.views.find(Order, where={"status": "paid"}, order_by="-total", cursor=cursor, limit=PAGE)

    expect("the page", [each.id for each in await read()], wanted)
    return read
