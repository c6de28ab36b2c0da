"""No course breaks a guarantee, and the same choices give the same run in any process."""

import asyncio
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from postroom import (
    Aggregate,
    App,
    Command,
    Context,
    Event,
    Flow,
    Limit,
    Reject,
    RoutingSlip,
    Saga,
    View,
    applies,
    handles,
    starts,
)
from postroom.testing import Harness
from tests.testing.exploring.courses import at_random, run


@dataclass
class Pick(Command):
    order: str
    shelves: list[str]


@dataclass
class Picked(Event):
    order: str


@dataclass
class Taken(Event):
    order: str


@dataclass
class Late(Event):
    pass


@dataclass
class Bill(Command[str]):
    order: str


@dataclass
class Settle(Command[str]):
    order: str


@dataclass
class Page(Command):
    pass


@dataclass
class Parcel:
    order: str


@dataclass
class Shelf(Aggregate):
    orders: list[str] = field(default_factory=list)

    @applies
    def taken(self, event: Taken) -> None:
        self.orders.append(event.order)


@dataclass
class Board(View):
    orders: list[str] = field(default_factory=list)

    @applies(by=lambda event: "all")
    def picked(self, event: Picked) -> None:
        self.orders.append(event.order)


@dataclass
class Shipment(Saga):
    ending: str = ""

    @starts(by="order")
    async def picked(self, event: Picked, ctx: Context) -> None:
        ctx.timeout(Late(), delay=30)
        ctx.send(Settle(event.order))

    @handles
    async def late(self, event: Late) -> None:
        self.ending = "late"
        self.complete()


ORDERS = [Pick("a", ["x"]), Pick("b", ["x", "y"]), Pick("c", ["y"]), Pick("d", ["z"])]


async def warehouse(url=None):
    """Uses every kind of handler, and checks what the guarantees promise of them."""
    app, seen = App("warehouse"), defaultdict(list)
    app.view(Board)
    app.saga(Shipment)

    @app.handler(keys=lambda command: command.shelves)
    def pick(command: Pick, ctx: Context) -> None:
        for id in command.shelves:
            shelf = ctx.load_sync(Shelf, id)
            seen["shelves"].append((command.order, id, tuple(shelf.orders)))
            shelf.emit(Taken(command.order))
        ctx.publish(Picked(command.order))

    @app.handler(name="label")
    async def label(event: Picked, ctx: Context) -> None:
        (await ctx.load(Shelf, "labels")).emit(Taken(event.order))

    @app.handler(after=["label"])
    async def pack(event: Picked, ctx: Context) -> None:
        seen["labelled"].append(event.order in (await ctx.load(Shelf, "labels", check=False)).orders)
        board = await harness.views.get(Board, "all")
        seen["boards"].append(board.orders if board else [])

    @app.handler(batch=3, keys=["ledger"])
    async def enter(events: list[Picked], ctx: Context) -> None:
        for event in events:
            (await ctx.of(event).load(Shelf, "ledger")).emit(Taken(event.order))

    @app.workflow(by="order")
    async def settle(command: Settle, flow: Flow) -> str:
        return await flow.call(Bill(command.order))

    @app.handler(limits=[Limit("bank", rate=1, per=2, concurrency=1)])
    async def bill(command: Bill, ctx: Context) -> str:
        seen["billed"].append(ctx.now)
        return command.order

    @app.handler(priority=5)
    async def page(command: Page) -> None: ...

    @app.activity("app://post/weigh")
    async def weigh(parcel: Parcel) -> None:
        seen["slip"].append("weighed")

    @weigh.undo
    async def unweigh(parcel: Parcel) -> None:
        seen["slip"].append("undone")

    @app.activity("app://post/frank")
    async def frank(parcel: Parcel) -> None:
        raise Reject("no stamps")

    async with Harness(app, url=url) as harness:
        slip = harness.slips.start(Parcel("a"), RoutingSlip([weigh, frank]))
        await asyncio.gather(harness.send_all([*ORDERS, Page()]), slip, harness.advance(10))
        await harness.advance(60)
        logged = [each.order for each in harness.messages(Picked)]
        assert sorted(logged) == ["a", "b", "c", "d"]
        assert set(seen["shelves"]) == {
            ("a", "x", ()),
            ("b", "x", ("a",)),
            ("b", "y", ()),
            ("c", "y", ("b",)),
            ("d", "z", ()),
        }
        assert all(seen["labelled"])
        assert all(board == logged[: len(board)] for board in seen["boards"])
        assert (await harness.views.get(Board, "all")).orders == logged
        assert (await harness.streams.load(Shelf, "ledger")).orders == logged
        assert sorted((await harness.streams.load(Shelf, "labels")).orders) == sorted(logged)
        assert all(later - start >= timedelta(seconds=2) for start, later in pairwise(seen["billed"]))
        assert Counter(each.order for each in harness.messages(Bill)) == Counter(logged)
        assert seen["slip"] == sorted(seen["slip"], reverse=True) and "undone" in seen["slip"]
        assert [(await harness.sagas.get(Shipment, id)).state.ending for id in logged] == ["late"] * 4


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 12))])
async def test_no_course_breaks_a_guarantee(url, seed):
    _, course = await run(lambda: warehouse(url), at_random(seed), crashes=3)
    assert [move.kind for move in course.taken].count("crash") == 3
    assert len({move.name for move in course.taken}) == len(course.taken)
    billing = [move.kind for move in course.taken if move.who == "warehouse.bill"]
    assert billing[::2] == ["start"] * (len(billing) // 2) and "start" not in billing[1::2]
    waiting = [
        moves for moves in course.offered for m in moves if (m.who, m.kind) == ("warehouse.page", "start")
    ]
    started = set()
    for move, moves in zip(course.taken, course.offered, strict=True):
        if any(moves is each for each in waiting) and move.kind == "start":
            assert move.who == "warehouse.page" or move.actor in started
        started.add(move.actor)
    assert waiting


async def trace(seed, url=None):
    _, course = await run(lambda: warehouse(url), at_random(seed), crashes=2)
    return [
        [move.name, move.what, move.target, move.sent, move.outcome, [each.name for each in moves]]
        for move, moves in zip(course.taken, course.offered, strict=True)
    ]


async def test_the_same_choices_give_the_same_run_in_another_process_and_store(postgres_url):
    code = f"import asyncio, json, {__name__} as t; print(json.dumps(asyncio.run(t.trace(7))))"
    other = await asyncio.to_thread(
        subprocess.run,
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[3],
        env={**os.environ, "PYTHONHASHSEED": "4711"},
        capture_output=True,
        check=True,
    )
    assert json.loads(other.stdout) == await trace(7, postgres_url)
