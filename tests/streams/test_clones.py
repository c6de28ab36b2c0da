"""State that JSON would not give back is cached as a copy, or the log says once why it is not."""

import itertools
import sys
import threading
from collections import defaultdict, deque
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import pytest
from reactivex import Subject

from postroom import Aggregate, App, Change, applies
from postroom.streams import clones, loading
from tests.support.streams import Written, write


@pytest.fixture
async def store(sqlite_url):
    async with App("a").connect(sqlite_url) as bus:
        yield bus.streams


def counts():
    return defaultdict(int)


def holding(annotation, make, applied):
    @dataclass
    class Holder(Aggregate):
        held: annotation | None = None

        @applies
        def written(self, event: Written) -> None:
            applied.append(event)
            self.held = make()

    return Holder


@pytest.mark.parametrize(
    ("annotation", "make"),
    [
        (float, lambda: 0),
        (Decimal, lambda: 0),
        (float, lambda: float("nan")),
        (list[int], lambda: (1, 2)),
        (dict[str, Any], lambda: defaultdict(counts, a=1)),
        (deque[int], lambda: deque([1], maxlen=3)),
        (Any, lambda: [Path("a"), Fraction(1, 3), bytearray(b"x"), {1, 2}]),
    ],
)
async def test_state_of_another_type_than_declared_is_cached_as_it_is(store, caplog, annotation, make):
    applied = []
    kind = holding(annotation, make, applied)
    await write(store, *"x" * 50, kind=kind)
    await store.load(kind, "n")
    applied.clear()
    loaded = await store.load(kind, "n")
    assert (repr(loaded.held), loaded.id, loaded.version) == (repr(make()), "n", 50)
    assert (applied, caplog.text) == ([], "")


async def test_commands_apply_a_few_events_each_and_share_no_state(app, url):
    applied = []

    @dataclass
    class Account(Aggregate):
        fee: float = 0

        def __post_init__(self):
            self.lines = self.same_lines = []

        @applies
        def written(self, event: Written) -> None:
            applied.append(event)
            self.lines.append(event.text)

    async with app.connect(url) as bus:
        await write(bus.streams, *"x" * 200, kind=Account)
        (await bus.streams.load(Account, "n")).lines.clear()
        (await bus.streams.load(Account, "n")).lines.clear()
        applied.clear()
        for _ in range(10):
            await write(bus.streams, "y", kind=Account)
        assert len(applied) < 100
        account = await bus.streams.load(Account, "n")
        assert account.lines is account.same_lines
        assert (account.lines, repr(account.fee)) == (["x"] * 200 + ["y"] * 10, "0")
        assert (await bus.streams.load(Account, "n", version=3)).lines == ["x"] * 3


def closure():
    seen = []
    return defaultdict(lambda: seen)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (threading.Lock, "holds a lock that cannot be copied"),
        (closure, "holds a function that cannot be copied"),
        (lambda: ([].append,), "holds a builtin_function_or_method that cannot be copied"),
        (object, "Holder.held cannot be copied"),
        # Python 3.14 stopped copying these.
        (
            itertools.count,
            ("Holder.held" if sys.version_info < (3, 14) else "count that") + " cannot be copied",
        ),
        (lambda: ("x" * 2000,), "of memory"),
    ],
)
async def test_state_that_cannot_be_copied_is_reported_once(store, caplog, monkeypatch, make, cause):
    monkeypatch.setattr(clones, "_MAX_BYTES", 1000)
    applied = []
    kind = holding(Any, make, applied)
    async with store.edit(writer(), "n") as source:
        for _ in range(5):
            source.write()
    for _ in range(3):
        await store.load(kind, "n")
    assert len(applied) == 15
    [warning] = caplog.messages
    assert "No snapshot is taken of 'Holder/n'" in warning
    assert cause in warning


async def test_a_long_stream_of_a_plain_class_is_reported_once(store, caplog, monkeypatch):
    monkeypatch.setattr(loading, "_LONG_STREAM", 3)
    async with store.edit(kind := writer(), "n") as source:
        for _ in range(3):
            source.write()
    for _ in range(2):
        await store.load(kind, "n")
    [warning] = caplog.messages
    assert "Holder does not derive from Aggregate" in warning


def writer():
    """A plain class on the same streams, which holds nothing."""

    class Holder:
        def __init__(self, id):
            self.changes = Subject()

        def on_next(self, event: Written): ...

        def write(self):
            self.changes.on_next(Change(Written("x"), 0))

    return Holder
