"""A worker's claims are bounded in bytes. The bounds are counted in the tick's replies, not in memory."""

import asyncio
from dataclasses import dataclass

import pytest

from postroom import Command
from postroom.engine import lease
from tests.support import eventually

MIB = 2**20
TEXT = "x" * (3 * MIB // 2)


@dataclass(frozen=True)
class Scan(Command[None]):
    n: int
    text: str = TEXT


@dataclass(frozen=True)
class Ping(Command[None]):
    text: str


@pytest.mark.parametrize("count", [4, 12])
async def test_large_claims_stop_at_the_workers_bytes_and_leave_other_handlers_theirs(
    app, url, monkeypatch, count
):
    monkeypatch.setattr(lease, "_SLOT_BYTES", 4 * MIB // 64)
    monkeypatch.setattr(lease, "_LEAST_BYTES", 0)
    running, peaks, release = set(), [], asyncio.Event()

    @app.handler
    async def scan(command: Scan):
        running.add(command.n)
        peaks.append(len(running))
        await release.wait()
        running.remove(command.n)

    @app.handler
    async def ping(command: Ping): ...

    async with app.connect(url) as bus:
        for n in range(count):
            await bus.send(Scan(n))
        async with app.run(url) as working:
            await eventually(lambda: len(running) == 3)
            await working.call(Ping(TEXT))
            assert [each.running for each in (await bus.admin.status()).workers] == [3]
            release.set()
            await eventually(lambda: len(peaks) == count)
    assert max(peaks) == 3


@pytest.mark.parametrize("keys", [{}, {"keys": lambda _: ["one"]}])
async def test_a_batch_ends_at_its_bytes_and_does_not_wait_to_fill(app, url, keys):
    batches = []

    @app.handler(batch=500, batch_wait=3600, **keys)
    async def scan(commands: list[Scan]):
        batches.append([each.n for each in commands])

    async with app.connect(url) as bus:
        for n in range(6):
            await bus.send(Scan(n))
    async with app.run(url):
        await eventually(lambda: batches)
    assert batches == [[0, 1, 2, 3, 4]]
