"""How fast `postroom copy` moves a database, each way, and in how much memory."""

import asyncio
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace

from benchmarks.itself.growth import fill
from benchmarks.itself.probes import Probe, make_app
from benchmarks.itself.worker import worker_process
from benchmarks.trial import expect
from postroom.storage.copying import copy_database

MESSAGES = 200_000


async def copying(trial, url):
    """Copies 200,000 handled commands from SQLite to a new PostgreSQL database, and on to a new file.

    Each has three rows: the message, its position and its outcome. The time includes making the tables,
    verifying and the commit. `url` is unused, since each copy needs a new target.
    """
    total, samples, files = trial.count(MESSAGES), defaultdict(list), replace(trial, store="sqlite")
    with files.database() as source:
        await fill(source, map(Probe, range(total)))
        async with make_app([]).connect(source) as bus:
            await bus.drain()
        async with worker_process(trial, "sqlite:///:memory:", make_app, working=False) as copier:
            for _ in range(trial.repeats):
                with trial.database() as there, files.database() as back:
                    samples["to_postgres"].append(await copier.ask(_copy, trial, source, there, total))
                    samples["to_sqlite"].append(await copier.ask(_copy, trial, there, back, total))
                    async with make_app([]).connect(back) as bus:
                        expect("the backlog", sum(h.backlog for h in (await bus.admin.status()).handlers), 0)
            samples["memory_mb"] = await copier.peak_mb()
    return samples


async def _copy(bus, seen, trial, source, target, total):
    with trial.stopwatch() as watch:
        copied = await asyncio.to_thread(
            copy_database, source, target, lambda counted: nullcontext(lambda done, total: None)
        )
    expect("rows", [copied.rows[name] for name in ("messages", "log", "outcomes")], [total] * 3)
    return total / watch.wall
