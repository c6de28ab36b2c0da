"""awa-pg, whose worker runs in Rust and calls an async handler for each job. Sends go by COPY.

It runs on uvloop with claims of 500, 10 ms polling, and 128 or 1,024 workers.
"""

import asyncio
from dataclasses import dataclass

import uvloop
from awa import AsyncClient

from benchmarks import load, sql
from benchmarks.trial import TIMEOUT

BULK = 8_000
QUEUE = "bench"

new_event_loop = uvloop.new_event_loop


@dataclass
class Count:
    number: int


async def bulk(trial, url):
    total, seen = trial.count(BULK), []
    async with AsyncClient(url) as client:
        await client.migrate()

        @client.task(Count, queue=QUEUE)
        async def count(job):
            seen.append(job.args.number)

        async def work_off(total):
            for batch in load.batches(total):
                await client.enqueue_many_copy(list(map(Count, batch)), queue=QUEUE)
            await load.eventually(lambda: len(seen) >= total)

        queue = {"name": QUEUE, "max_workers": trial.tuning["workers"], "claim_batch_size": load.BATCH}
        await client.start([queue], poll_interval_ms=10)
        try:
            await work_off(load.WARM_UP)
            await _until_recorded(url, load.WARM_UP)
            seen.clear()
            with trial.stopwatch() as watch:
                await work_off(total)
        finally:
            await client.shutdown()
        await _until_recorded(url, load.WARM_UP + total)
    load.expect_each_once(seen, total)
    return watch.figures(total)


async def _until_recorded(url, total):
    """It is outside the time, in awa's favour, since counting its finished jobs is slow."""
    with sql.connect(url) as connection:
        async with asyncio.timeout(TIMEOUT):
            while connection.execute(
                "SELECT count(*) FROM awa.jobs WHERE state = 'completed'"
            ).fetchone() != (total,):
                await asyncio.sleep(0.01)
