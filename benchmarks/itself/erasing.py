"""How fast `admin.erase` goes through messages that all have a mark, and in how much memory."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated

from benchmarks.itself.worker import worker_process
from benchmarks.trial import expect
from postroom import App, Command, Personal

MESSAGES = 200_000
PER_CUSTOMER = 10
_CHUNK = 5000


@dataclass
class Mail(Command):
    customer: str
    address: Annotated[str, Personal("customer", by="customer")]


def make_app(seen):
    app = App("bench")

    @app.handler
    async def mail(command: Mail):
        pass

    return app


async def erasing(trial, url):
    """Erases one customer from 200,000 handled commands, ten for each customer, all with a marked address.

    Each repeat takes another customer. The rate is all the messages over the time of the whole call, which
    reads them three times and on SQLite ends with VACUUM.
    """
    customers, samples = max(trial.count(MESSAGES) // PER_CUSTOMER, trial.repeats), defaultdict(list)
    total = customers * PER_CUSTOMER
    async with make_app([]).connect(url) as bus:
        for start in range(0, total, _CHUNK):
            numbers = (each % customers for each in range(start, min(start + _CHUNK, total)))
            await bus.send_all([Mail(f"c{each:06}", f"mail{each}@shop.example") for each in numbers])
        await bus.drain()
    async with worker_process(trial, url, make_app, working=False) as eraser:
        for customer in range(trial.repeats):
            samples["erase_rate"].append(total / await eraser.ask(_erase, trial, f"c{customer:06}"))
        samples["memory_mb"] = await eraser.peak_mb()
    return samples


async def _erase(bus, seen, trial, customer):
    with trial.stopwatch() as watch:
        erasure = await bus.admin.erase("customer", customer)
    expect("erased values", erasure.changed, {"Mail": PER_CUSTOMER})
    return watch.wall
