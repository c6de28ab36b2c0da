"""Snapshots, in the database and in memory, are only a cache."""

import asyncio
import itertools
import tracemalloc
from collections import defaultdict, deque
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, make_dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from typing import Any
from unittest.mock import AsyncMock

import pytest

from postroom import Aggregate, App, applies
from postroom.streams import snapshots as cache
from postroom.streams.database_journal import DatabaseJournal
from tests.support.bus import sql
from tests.support.streams import Notebook, Written, counting, lines, write
from tests.support.waiting import eventually


@asynccontextmanager
async def connected(url):
    async with App("a").connect(url) as bus:
        yield bus.streams


async def cold_load(url, kind, applied):
    """The total, and how many events it took."""
    applied.clear()
    async with connected(url) as store:
        return (await store.load(kind, "n")).total, len(applied)


async def test_a_load_replays_the_events_since_the_snapshot(url):
    applied = []
    kind = counting(applied, snapshot_every=10)
    for count in 25, 3:
        async with connected(url) as store:
            await write(store, *"x" * count, kind=kind)
    assert await cold_load(url, kind, applied) == (28, 3)
    for damage in (
        "DELETE FROM postroom.aggregate_snapshots",
        "UPDATE postroom.aggregate_snapshots SET state = '{'",
        """UPDATE postroom.aggregate_snapshots SET event_id = 'other', state = '{"total": 0}'""",
        "UPDATE postroom.aggregate_snapshots SET stream_version = 99",
    ):
        sql(url, damage)
        assert await cold_load(url, kind, applied) == (28, 28)
        assert await cold_load(url, kind, applied) == (28, 0)
    assert await cold_load(url, counting(applied, snapshot_every=10, version=2), applied) == (28, 28)


async def test_a_short_stream_seeks_a_stored_snapshot_again_only_once_it_is_far_longer(url, monkeypatch):
    applied, sought, read = [], [], DatabaseJournal.read_snapshots
    monkeypatch.setattr(DatabaseJournal, "read_snapshots", lambda *call: sought.append(1) or read(*call))
    kind = counting(applied, snapshot_every=100)
    async with connected(url) as store:
        for _ in range(3):
            await write(store, "x", kind=kind)
        assert len(sought) == 1
        async with connected(url) as other:
            await write(other, *"x" * 600, kind=kind)
        applied.clear()
        assert ((await store.load(kind, "n")).total, len(applied)) == (603, 0)


async def test_a_changed_field_at_any_depth_discards_snapshots(sqlite_url):
    def release(part):
        @dataclass
        class Length(Aggregate, snapshot_every=2):
            total: int = 0
            parts: list[part] = field(default_factory=list)

            @applies
            def written(self, event: Written) -> None:
                applied.append(event)
                self.total += 1

        return Length

    applied = []
    old, new = (make_dataclass("Part", fields) for fields in ([("a", int)], [("a", int), ("b", int, 0)]))
    async with connected(sqlite_url) as store:
        await write(store, *"xyz", kind=release(old))
    assert await cold_load(sqlite_url, release(old), applied) == (3, 0)
    assert await cold_load(sqlite_url, release(new), applied) == (3, 3)


async def test_snapshots_that_cannot_be_written_or_read_fail_nobody(url, caplog):
    kind = counting([], snapshot_every=1)
    async with connected(url) as store:
        sql(url, "ALTER TABLE postroom.aggregate_snapshots RENAME COLUMN state TO gone")
        try:
            await write(store, "x", kind=kind)
            assert (await store.load(kind, "n")).total == 1
            await eventually(lambda: "was not written" in caplog.text)
        finally:
            sql(url, "ALTER TABLE postroom.aggregate_snapshots RENAME COLUMN gone TO state")


async def test_memory_is_checked_against_a_stream_that_was_put_back(url):
    async with connected(url) as store, connected(url) as other:
        await write(store, *"abcdef")
        assert await lines(store) == list("abcdef")
        sql(url, "UPDATE postroom.messages SET stream = NULL WHERE stream_version > 2")
        await write(other, *"vwxyz")
        assert await lines(store) == list("abvwxyz")
        sql(url, "UPDATE postroom.messages SET stream = NULL")
        assert await lines(store) == []


async def test_old_state_in_memory_gives_way_to_a_newer_snapshot(sqlite_url):
    applied = []
    kind = counting(applied, snapshot_every=5)
    async with connected(sqlite_url) as store:
        await write(store, *"x" * 5, kind=kind)
        await eventually(lambda: sql(sqlite_url, "SELECT 1 FROM postroom.aggregate_snapshots"))
        async with connected(sqlite_url) as other:
            await write(other, *"x" * 600, kind=kind)
        applied.clear()
        assert ((await store.load(kind, "n")).total, applied) == (605, [])


async def test_memory_forgets_the_least_recently_used(sqlite_url, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_ENTRIES", 2)
    applied, replayed = [], []
    kind = counting(applied)
    async with connected(sqlite_url) as store:
        for id in "abc":
            await write(store, *"x" * 5, kind=kind, id=id)
        for id in "abacab":
            applied.clear()
            await store.load(kind, id)
            replayed.append(len(applied))
    assert replayed == [5, 5, 0, 5, 0, 5]


async def test_replay_holds_a_page_and_not_the_stream(url):
    kind = counting(deque(maxlen=0))
    async with connected(url) as store:
        await write(store, *["x" * 100_000] * 400, kind=kind)
        tracemalloc.start()
        try:
            assert (await store.load(kind, "n")).total == 40_000_000
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak < 20_000_000


async def test_concurrent_loads_share_a_round_trip(url, monkeypatch):
    async with App("a").connect(url) as bus:
        await asyncio.gather(*(write(bus.streams, n, id=str(n)) for n in range(20)))
        fetch = AsyncMock(wraps=bus._runtime.database.fetch)
        monkeypatch.setattr(bus._runtime.database, "fetch", fetch)
        found = await asyncio.gather(*(lines(bus.streams, str(n)) for n in range(20)))
    assert (found, fetch.await_count) == ([[str(n)] for n in range(20)], 1)


class Colour(Enum):
    RED = "red"


@dataclass(frozen=True)
class Point:
    x: Decimal


def shared():
    inner = [1]
    return [inner, inner]


@pytest.mark.parametrize(
    ("annotation", "make", "is_kept"),
    [
        (dict[int, list[Decimal]], lambda: {2: [Decimal("1.50")], 1: []}, True),
        (set[Colour], lambda: {Colour.RED}, True),
        (tuple[Point, ...], lambda: (Point(Decimal(1)),) * 2, True),
        (Any, lambda: {"a": [1, 1.0, True, None]}, True),
        (float, lambda: 1, False),
        (float, lambda: float("nan"), False),
        (int, lambda: True, False),
        (Any, lambda: (1, 2), False),
        (Any, itertools.count, False),
        (dict[str, int], lambda: defaultdict(int), False),
        (deque[int], lambda: deque(maxlen=3), False),
        (list[list[int]], shared, False),
        (datetime, lambda: datetime(2030, 1, 1, tzinfo=timezone(timedelta(hours=1), "CET")), False),
    ],
)
async def test_only_state_that_comes_back_exactly_is_kept(sqlite_url, caplog, annotation, make, is_kept):
    @dataclass
    class Holder(Aggregate, snapshot_every=1):
        held: annotation | None = None

        @applies
        def written(self, event: Written) -> None:
            self.held = make()

    async with connected(sqlite_url) as store:
        await write(store, "x", kind=Holder)
        for _ in range(2):
            assert repr((await store.load(Holder, "n")).held) == repr(make())
    assert bool(sql(sqlite_url, "SELECT 1 FROM postroom.aggregate_snapshots")) == is_kept
    assert caplog.text.count("No snapshot is taken of 'Holder/n'") == (not is_kept)


async def test_state_outside_the_fields_is_never_lost(sqlite_url):
    @dataclass
    class Secretive(Notebook, snapshot_every=1):
        def __post_init__(self):
            self.seen = 0

        @applies
        def written(self, event: Written) -> None:
            self.seen += 1

    async with connected(sqlite_url) as store:
        await write(store, *"abcde", kind=Secretive)
        assert [(await store.load(Secretive, "n")).seen for _ in range(2)] == [5, 5]
