"""Viewers share a reading of much open work, until it is old or an operator changes something."""

import asyncio

import pytest

from postroom.web.console import status_cache
from tests.support.apps.mill import Grind, app
from tests.support.timings import set_timings
from tests.web.console.support import client


@pytest.fixture(autouse=True)
def _caching_early_and_long(monkeypatch):
    set_timings(app, monkeypatch, status_cache_ttl=3600)
    monkeypatch.setattr(status_cache, "_CACHE_FROM_ROWS", 3)


@pytest.mark.parametrize(
    ("path", "count"),
    [("", "<strong>{}</strong>"), ("flowchart", ">{} waiting"), ("handlers", 'data-label="Backlog">{}</td>')],
    ids=["overview", "flowchart", "handlers"],
)
async def test_a_reading_is_shared_until_it_is_old_or_outdated(sqlite_url, path, count):
    async with app.connect(sqlite_url) as bus, client(bus) as root, client(bus) as elsewhere:

        async def send_and_see(backlog):
            await bus.send(Grind(1))
            assert count.format(backlog) in (await root.get(f"/console/{path}")).text

        for backlog in (1, 2, 3, 3):  # little work is counted every time
            await send_and_see(backlog)
        set_timings(bus, status_cache_ttl=0)
        await send_and_see(5)
        set_timings(bus, status_cache_ttl=3600)
        await elsewhere.post("/console/handlers/pause", data={"name": "mill.weigh"})
        await send_and_see(6)


async def test_viewers_who_ask_at_once_get_one_reading(sqlite_url):
    async with app.connect(sqlite_url) as bus:
        await bus.send_all([Grind(1)] * 3)
        shared = status_cache.StatusCache(bus)
        for read in (shared.chart, shared.status, lambda: shared.history(60)):
            first, second = await asyncio.gather(read(), read())
            assert first is second
        assert await shared.history(5) != first
