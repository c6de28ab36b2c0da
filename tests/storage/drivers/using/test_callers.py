"""Threads, frameworks' own blocks, aggregates' caches, and mistakes."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import pytest

from postroom import ConfigurationError, Unavailable, open_store
from postroom.storage.drivers.adapter import calling_thread
from tests.storage.drivers.using.shop import Ship, make_app, place
from tests.support import eventually
from tests.support.handles import django_connection, open_caller, path_of, query, stored
from tests.support.streams import counting, write

each_store = pytest.mark.parametrize("kind", ["sqlite sqlite3", "postgresql async"])


@pytest.mark.parametrize("kind", ["sqlite django", "postgresql django"])
async def test_djangos_proxy_follows_atomic_blocks(kind, url, bus, monkeypatch):
    from django.db import connection, transaction

    with django_connection(url):
        await bus.send(Ship("a"), id="autocommit", using=connection)
        with transaction.atomic():
            await bus.send(Ship("a"), id="outer", using=connection)
            with suppress(KeyError), transaction.atomic():
                await bus.send(Ship("a"), id="inner", using=connection)
                raise KeyError
            assert stored(url) == ["autocommit"]
        with transaction.atomic():
            transaction.set_rollback(True)
            with pytest.raises(transaction.TransactionManagementError):
                await bus.send(Ship("a"), using=connection)
        with monkeypatch.context() as patch, pytest.raises(ConfigurationError, match="blocking bus"):
            patch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE")
            await bus.send(Ship("a"), using=connection)
    assert stored(url) == ["autocommit", "outer"]


@pytest.mark.parametrize("kind", ["sqlite session aiosqlite", "postgresql session asyncpg"])
async def test_a_sessions_nested_transaction_takes_its_message_with_it(kind, url, bus):
    async with open_caller(kind, url) as caller, caller.handle.begin():
        with suppress(KeyError):
            async with caller.handle.begin_nested():
                await place(bus, caller, "inner")
                raise KeyError
        await bus.send(Ship("a"), id="outer", using=caller.handle)
    assert (stored(url), query(url, "SELECT id FROM orders")) == (["outer"], [])


@pytest.mark.parametrize("kind", ["sqlite session aiosqlite"])
async def test_a_handle_is_used_on_the_calling_thread(kind, url, bus):
    with ThreadPoolExecutor(1) as thread:
        run = partial(asyncio.get_running_loop().run_in_executor, thread)
        connection = await run(lambda: sqlite3.connect(path_of(url)))
        calling_thread.set(run)
        await bus.send(Ship("a"), using=connection)
        await write(bus.streams, "a", using=connection)
        await run(connection.commit)
        await run(connection.close)
        async with open_caller(kind, url) as caller:
            with pytest.raises(ConfigurationError, match="cannot use an AsyncSession"):
                await bus.send(Ship("b"), using=caller.handle)
    assert len(stored(url)) == 2


@each_store
async def test_uncommitted_events_reach_no_cache_snapshot_or_observer(kind, url):
    applied, observed = [], []
    length = counting(applied, snapshot_every=5)
    async with make_app().connect(url) as bus, open_caller(kind, url) as caller:
        bus.streams.observe().subscribe(observed.append)
        for _ in range(3):
            await write(bus.streams, *"x" * 10, kind=length, using=caller.handle)
        assert bus.streams._loader._cache.get(length, "Length/n") is None
        assert observed == []
        await caller.rollback()
        assert (await bus.streams.load(length, "n")).total == 0
    assert query(url, "SELECT stream FROM postroom.aggregate_snapshots") == []


@each_store
async def test_committed_events_get_a_snapshot_that_later_edits_start_from(kind, url, bus):
    applied = []
    length = counting(applied, snapshot_every=5)
    async with open_caller(kind, url, autocommit=True) as caller:
        await write(bus.streams, *"x" * 10, kind=length, using=caller.handle)
        await write(bus.streams, kind=length, using=caller.handle)
        await eventually(
            lambda: query(url, "SELECT stream_version FROM postroom.aggregate_snapshots") == [10]
        )
        applied.clear()
        await write(bus.streams, "x", kind=length, using=caller.handle)
    assert applied == [11, 11]  # to the aggregate, and to the copy that it is checked against


async def test_mistakes_are_named(sqlite_url):
    with closing(sqlite3.connect(path_of(sqlite_url))) as connection:
        async with make_app().connect(sqlite_url) as bus:
            for wrong, name in [(connection.cursor(), "sqlite3.Cursor"), ("default", "str")]:
                with pytest.raises(ConfigurationError, match=f"using takes .* not a .*{name}"):
                    await bus.send(Ship("a"), using=wrong)
        with pytest.raises(Unavailable, match="closed"):
            await bus.send(Ship("a"), using=connection)
        async with open_store(sqlite_url) as store:
            with pytest.raises(ConfigurationError, match=r"bus\.streams\.edit"):
                await write(store, "a", using=connection)
    assert stored(sqlite_url) == []


@pytest.mark.parametrize("kind", ["sqlite django", "postgresql django"])
def test_a_blocking_bus_joins_the_callers_atomic_block(kind, url):
    from django.db import connection, transaction

    with django_connection(url), make_app().connect_sync(url) as bus:
        with suppress(KeyError), transaction.atomic():
            bus.send(Ship("a"), id="lost", using=connection)
            raise KeyError
        with transaction.atomic():
            bus.send(Ship("a"), id="kept", using=connection)
            assert stored(url) == []
    assert stored(url) == ["kept"]
