"""pgqueuer on asyncpg and uvloop, with durable tables. A process is a chain of jobs.

Senders share a pool of 8 without resets. The worker takes batches of 100, or 500 in `bulk` and `sagas`.
"""

import asyncio
import json
import time
from contextlib import asynccontextmanager

import asyncpg
import uvloop
from pgqueuer import AsyncpgPoolDriver, Queries, QueueManager

from benchmarks import load
from benchmarks.trial import expect

BULK = 15_000
PROCESSES = 800
SENDER_POOL = 8
WORKER_POOL = 3  # to listen, to take jobs and to finish them

new_event_loop = uvloop.new_event_loop


class Queue:
    def __init__(self, senders, worker):
        self._senders = Queries(AsyncpgPoolDriver(senders))
        self._manager = QueueManager(Queries(AsyncpgPoolDriver(worker)))

    async def start(self, handler, batch):
        @self._manager.entrypoint("bench")
        async def handle(job):
            await handler(**json.loads(job.payload))

        @self._manager.entrypoint("warm-up")
        async def warm_up(job):
            pass

        await self._senders.install()
        self._working = asyncio.create_task(self._manager.run(batch_size=batch))
        for _ in range(WORKER_POOL):
            await asyncio.gather(*(self._senders.enqueue("warm-up", None) for _ in range(load.WARM_UP)))
            while not self._working.done() and await self._senders.queue_size():
                await asyncio.sleep(0.01)

    async def send(self, **fields):
        await self._senders.enqueue("bench", json.dumps(fields).encode())

    async def send_all(self, total):
        for batch in load.batches(total):
            payloads = [json.dumps({"number": number}).encode() for number in batch]
            await self._senders.enqueue(["bench"] * len(batch), payloads, [0] * len(batch))
        return total

    async def finish(self, seen, total):
        """Stopping writes the last outcomes at once, which would otherwise wait up to 0.1 s."""
        await load.eventually(lambda: len(seen) >= total or self._working.done())
        await self.stop()
        expect("jobs left", await self._senders.queue_size(), [])

    async def stop(self):
        self._manager.shutdown.set()
        await self._working


async def one_sender(trial, url):
    return await _senders(trial, url, 1)


async def many_senders(trial, url):
    return await _senders(trial, url, load.CALLERS)


async def bulk(trial, url):
    return await _commands(trial, url, lambda queue: queue.send_all(trial.count(BULK)))


async def sagas(trial, url):
    total, seen = trial.count(PROCESSES), []

    async def step(number, steps=0):
        if steps + 1 < load.STEPS:
            await queue.send(number=number, steps=steps + 1)
        else:
            seen.append(number)

    async with _working(trial, url, step) as queue:
        with trial.stopwatch() as watch:
            await queue.send_all(total)
            await queue.finish(seen, total)
    load.expect_each_once(seen, total)
    return watch.figures(total)


async def latency(trial, url):
    handled = asyncio.Queue()

    async def count(number):
        handled.put_nowait((number, time.perf_counter()))

    async with _working(trial, url, count) as queue:
        return await load.ping_in_task(trial, lambda number: queue.send(number=number), handled)


async def _senders(trial, url, senders):
    def send(queue):
        return load.call_in_tasks(trial, senders, lambda _, number: queue.send(number=number))

    return await _commands(trial, url, send)


async def _commands(trial, url, send):
    seen = []

    async def count(number):
        seen.append(number)

    async with _working(trial, url, count) as queue:
        with trial.stopwatch() as watch:
            total = await send(queue)
            await queue.finish(seen, total)
    load.expect_each_once(seen, total)
    return watch.figures(total)


@asynccontextmanager
async def _working(trial, url, handler):
    async with _pool(url, SENDER_POOL) as senders, _pool(url, WORKER_POOL) as worker:
        queue = Queue(senders, worker)
        await queue.start(handler, trial.tuning.get("batch", 100))
        try:
            yield queue
        finally:
            await queue.stop()


def _pool(url, size):
    async def reset(_):
        """By default, asyncpg spends a round trip on each connection that comes back."""

    # With JIT, asyncpg's look-up of a type can take most of a second.
    return asyncpg.create_pool(url, min_size=size, max_size=size, reset=reset, server_settings={"jit": "off"})
