"""What a worker uses when idle, and what more workers gain."""

import asyncio
from collections import defaultdict
from contextlib import AsyncExitStack
from itertools import chain

from benchmarks import load
from benchmarks.itself.probes import Probe
from benchmarks.itself.worker import worker_process
from benchmarks.trial import expect
from postroom import App, demo
from postroom.demo.inventory import Stock
from postroom.demo.messages import Restock

IDLE_SECONDS = 3
WAIT = 0.02
CONCURRENCY = 8  # low enough that the handlers' waits are the limit, and not two cores
EACH = 600  # commands for each worker


async def idle(trial, url):
    """Measures the CPU of a worker of the whole demo shop over 3 s.

    The shop's sagas, slips and views all have something to watch.
    """
    async with worker_process(trial, url, _shop) as worker:
        await worker.ask(_restock, 1)
        rests = [await worker.ask(_rest, trial) for _ in range(trial.repeats)]
        await worker.ask(_restock, 2)
        samples = {"cpu_percent": [python for python, _ in rests], "memory_mb": await worker.peak_mb()}
    if trial.store == "postgres" and trial.server_pid:
        samples["server_percent"] = [server for _, server in rests]
    return samples


async def scaling(trial, url):
    """Handlers wait 20 ms, 8 at a time in each worker. Each worker gets 600 commands."""
    samples = defaultdict(list)
    async with AsyncExitStack() as stack:
        bus, workers = await stack.enter_async_context(App("bench").connect(url)), []
        for count in 1, 4:
            while len(workers) < count:
                process = worker_process(trial, url, _waiting, concurrency=CONCURRENCY)
                workers.append(await stack.enter_async_context(process))
            for _ in range(trial.repeats):
                total = count * trial.count(EACH)
                with trial.stopwatch() as watch:
                    for batch in load.batches(total):
                        await bus.send_all(map(Probe, batch))
                    await workers[0].drain()  # it waits for the others too
                load.expect_each_once(list(chain(*[await each.take_seen() for each in workers])), total)
                samples[f"rate_{count}"].append(total / watch.wall)
        samples["memory_mb"] = max([await worker.peak_mb() for worker in workers])
    return samples


def _shop(seen):
    return demo.app


def _waiting(seen):
    app = App("bench")

    @app.handler
    async def wait(command: Probe):
        await asyncio.sleep(WAIT)
        seen.append(command.number)

    return app


async def _restock(bus, seen, expected):
    await bus.call(Restock("lamp", 1))
    await bus.drain()
    expect("the stock", (await bus.streams.load(Stock, "lamp")).units, expected)


async def _rest(bus, seen, trial):
    with trial.stopwatch() as watch:
        await asyncio.sleep(IDLE_SECONDS * trial.scale)
    return 100 * watch.python / watch.wall, 100 * watch.server / watch.wall
