"""`postroom check`: one release leaves work behind, and another is held against it."""

import asyncio
import json
import sqlite3
import sys
import tracemalloc
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

from postroom import (
    Aggregate,
    App,
    Command,
    Event,
    Flow,
    Hold,
    Retry,
    RoutingSlip,
    Saga,
    View,
    applies,
    starts,
)
from postroom.admin.check import pages
from postroom.cli.commands import check as command
from tests.support.handles import path_of

SLIP = RoutingSlip(["app://shop/pack", "app://shop/approve", "app://shop/ship"])


def release(kind=str, *, without=(), version=1, name="shop", aliases=()):
    """Each class has a field of the type `kind`. With a higher `version`, its text is converted."""
    app, blank = App(name), kind()

    class Sized:
        @classmethod
        def upcast(cls, data, version):
            return {**data, "size": len(data["size"])}

    @dataclass
    class Order(Sized, Command, version=version):
        size: kind

    @dataclass
    class Ordered(Sized, Event, version=version):
        size: kind

    @dataclass
    class Open(Command):
        id: str

    @dataclass
    class Parcel:
        size: kind if version == 1 else str

    @dataclass
    class Basket(Sized, Saga, version=version):
        size: kind = blank

        @starts(by="id")
        async def open(self, command: Open):
            self.size = "large"

    @dataclass
    class Sizes(Sized, View, version=version):
        size: kind = blank

        @applies(by=lambda event: "last")
        def ordered(self, event: Ordered):
            self.size = event.size

    async def order(command: Order):
        if command.size == "wrong":
            raise RuntimeError("no such size")

    async def mail(event: Ordered):
        pass

    async def step(parcel: Parcel):
        pass

    async def approve(parcel: Parcel):
        return Hold()

    async def answered(parcel: Parcel, answer: None):
        pass

    parts = {
        "order": lambda: app.handler(retry=Retry(1))(order),
        "mail": lambda: app.handler(
            name="shop.post" if "mail's name" in without else "shop.mail", aliases=aliases
        )(mail),
        "Basket": lambda: app.saga(Basket),
        "Sizes": lambda: app.view(Sizes),
        "pack": lambda: app.activity("app://shop/pack")(step).undo(step),
        "approve": lambda: app.activity("app://shop/approve")(approve).answered(answered),
        "ship": lambda: app.activity("app://shop/ship")(step),
    }
    for part, declare in parts.items():
        if part not in without:
            declare()
    return SimpleNamespace(app=app, Order=Order, Ordered=Ordered, Open=Open, Parcel=Parcel)


def run(release, url, work):
    async def connected():
        async with release.app.connect(url) as bus:
            await work(bus)

    asyncio.run(connected())


@pytest.fixture
def left(url):
    """A database with work at every stage, and state of every kind."""
    old = release()

    async def work(bus):
        await bus.send(old.Order("done"))
        await bus.send(old.Order("wrong"), id="dead")
        await bus.publish(old.Ordered("seen"), id="seen")
        await bus.send(old.Open("basket"))
        await bus.slips.start(old.Parcel("large"), SLIP, id="slip")
        await bus.drain()
        await bus.admin.pause("shop.order")
        await bus.send(old.Order("small"), id="routed")
        await bus.drain()
        await bus.send(old.Order("large"), id="delayed", delay=3600)
        await bus.send(old.Order("huge"), id="unrouted")
        await bus.publish(old.Ordered("new"), id="event")
        await bus.schedules.set("nightly", old.Order("tiny"), every=86400, missed="skip")

    run(old, url, work)
    return url


@pytest.fixture
def check(postroom, monkeypatch):
    def check(release, url, *options):
        monkeypatch.setitem(sys.modules, "next_release", release)
        return postroom("check", "next_release:app", "--db", url, *options)

    return check


def findings(result):
    """The ids by kind and subject."""
    found = {}
    for each in json.loads(result.out)["findings"]:
        assert each["count"] == len(each["examples"])
        found.setdefault((each["kind"], each["subject"]), set()).update(each["examples"])
    assert result.code == bool(found)
    return found


def test_the_same_code_and_code_that_upcasts_pass(check, left):
    result = check(release(), left)
    assert result.text == (
        "No problems. Checked messages: 6, schedules: 1, sagas: 1, slips: 1, view documents: 1, "
        "past events: 2.\n"
    )
    assert findings(check(release(int, version=2), left, "--json")) == {}
    assert findings(check(release(without=["mail's name"], aliases=["shop.mail"]), left, "--json")) == {}


def test_what_the_new_classes_cannot_read_is_found_and_grouped(check, left, monkeypatch):
    monkeypatch.setattr(pages, "ROWS", 1)
    assert findings(check(release(int), left, "--json")) == {
        ("unreadable", "Unfinished Order messages"): {"routed", "delayed", "unrouted"},
        ("unreadable", "Dead Order messages of shop.order"): {"dead"},
        ("unreadable", "Unfinished Ordered messages"): {"event"},
        ("unreadable", "Schedules that send Order"): {"nightly"},
        ("unreadable", "Running instances of Basket"): {"basket"},
        ("unreadable", "Slips that are at app://shop/approve"): {"slip"},
        ("unreadable", "Slips that may have to undo app://shop/pack"): {"slip"},
        ("unreadable", "Documents of the view Sizes"): {"last"},
        ("unreadable", "Past Ordered events"): {"seen", "event"},
    }
    result = check(release(int), left)
    assert result.code == 1
    first, reason, fix = result.out.splitlines()[:3]
    assert first == "Unfinished Order messages: 3, such as delayed, unrouted, routed"
    assert "Order.size" in reason
    assert fix.startswith("  Fix: ") and "upcast" in fix
    assert result.out.splitlines()[-1].startswith("Found 9 problems. Checked messages: 6")


def test_work_that_no_handler_would_take_is_found_until_the_fixes_are_made(check, left):
    new = release(without=["order", "mail", "Basket", "pack", "ship"])
    assert findings(check(new, left, "--json")) == {
        ("unhandled", "Unfinished Order messages"): {"dead", "routed", "delayed", "unrouted"},
        ("unhandled", "Unfinished Ordered messages for shop.mail"): {"event"},
        ("unhandled", "Schedules that send Order"): {"nightly"},
        ("unhandled", "Running instances of Basket"): {"basket"},
        ("unhandled", "Unfinished slips that need app://shop/pack"): {"slip"},
        ("unhandled", "Unfinished slips that need app://shop/ship"): {"slip"},
    }

    async def fix(bus):
        for handler in "shop.order", "shop.mail", "Basket":
            await bus.admin.forget(handler)
        for id in "delayed", "unrouted":
            await bus.abort(id)
        await bus.schedules.delete("nightly")

    new = release(without=["order", "mail", "Basket"])
    run(new, left, fix)
    assert findings(check(new, left, "--json")) == {}


def test_the_past_events_of_aggregates_are_read_at_every_version(check, url):
    def with_shelf(kind, version, readable):
        @dataclass
        class Shelved(Event, name="check.Shelved", version=version):
            size: kind

            @classmethod
            def upcast(cls, data, version):
                return {"size": 0} if version in readable else data

        @dataclass
        class Shelf(Aggregate, name="check.Shelf"):
            @applies
            def shelved(self, event: Shelved):
                pass

        async def fill(bus):
            await bus.streams.update(Shelf, str(version), lambda shelf: shelf.emit(Shelved(kind())))

        return SimpleNamespace(app=App("shop"), Shelf=Shelf, fill=fill)

    for old in with_shelf(str, 1, ()), with_shelf(str, 2, ()):
        run(old, url, old.fill)
    [finding] = json.loads(check(with_shelf(int, 3, [1]), url, "--json").out)["findings"]
    assert (finding["subject"], finding["count"]) == ("Past check.Shelved events", 1)
    assert "stored at version 2" in finding["reason"]
    assert check(with_shelf(int, 3, [1, 2]), url).text.endswith("past events: 2.\n")


def test_the_work_of_another_app_is_left_alone(check, left):
    assert findings(check(SimpleNamespace(app=App("other")), left, "--json")) == {}


def test_a_command_that_no_app_has_ever_handled_is_found(check, url):
    new = release(without=["order"])
    run(new, url, lambda bus: bus.send(new.Order("small"), id="lost"))
    assert findings(check(new, url, "--json")) == {("unhandled", "Unfinished Order messages"): {"lost"}}


def test_a_rollback_past_a_stored_version_is_found(check, sqlite_url):
    new = release(int, version=2)
    run(new, sqlite_url, lambda bus: bus.send(new.Order(1)))
    assert "Run code that knows version 2" in check(release(), sqlite_url).out


def test_what_connecting_would_refuse_is_reported(check, left):
    for new, words in [
        (release(name="store"), "and so has the app 'shop'"),
        (release(without=["mail's name"]), "shop.post is a new handler of Ordered, and shop.mail is gone"),
    ]:
        result = check(new, left)
        assert result.code == 1
        assert result.out.startswith("Connecting would be refused\n")
        assert words in result.out


def test_a_projection_that_would_miss_past_events_is_reported(check, sqlite_url):
    @dataclass
    class Paid(Event):
        pass

    def with_projection(*, takes_paid):
        made = release()
        totals = made.app.projection("totals")

        @totals.reset
        def reset(db: sqlite3.Connection):
            pass

        @totals.on
        def ordered(event: made.Ordered, db: sqlite3.Connection):
            pass

        def paid(event: Paid, db: sqlite3.Connection):
            pass

        if takes_paid:
            totals.on(paid)
        return made

    async def work(bus):
        await bus.publish(Paid())
        await bus.publish(old.Ordered("small"))
        await bus.drain()

    run(old := with_projection(takes_paid=False), sqlite_url, work)
    assert "now takes Paid, but was built without" in check(with_projection(takes_paid=True), sqlite_url).out


def trips(change="", **options):
    app = App("trips")

    @dataclass
    class Travel(Command):
        city: str

    @dataclass
    class Book(Command[int if change == "result" else str]):
        what: str

    @app.handler
    async def book(command: Book):
        booked.append(command.what)
        return "code"

    @app.workflow(by="city", **options)
    async def travel(trip: Travel, flow: Flow):
        if change == "step" or (change == "versioned step" and flow.version >= 2):
            await flow.call(Book(f"visa for {trip.city}"))
        for day in range(30):  # enough for the history to have pages
            await flow.call(Book(f"day {day} in {trip.city}"))
        if change == "bug":
            raise KeyError(trip.city)
        await flow.sleep(3600)

    booked = []
    return SimpleNamespace(app=app, Travel=Travel, booked=booked)


def test_open_workflows_are_replayed(check, url):
    async def work(bus):
        await bus.send_all([old.Travel("Oslo"), old.Travel("Rome")])
        await bus.drain()

    run(old := trips(), url, work)
    same = trips()
    assert "workflow runs: 2" in check(same, url).text
    assert same.booked == []
    assert findings(check(trips("versioned step", version=2), url, "--json")) == {}
    assert findings(check(trips(name="tour", aliases=["trips.travel"]), url, "--json")) == {}
    for new, kind, words in [
        (trips("step"), "diverged", 'requested: call Book {"what":"visa for Oslo"}'),
        (trips("bug"), "diverged", "KeyError"),
        (trips("result"), "unreadable", "Book's result"),
        (trips(name="tour"), "unhandled", "aliases=['trips.travel']"),
    ]:
        result = check(new, url)
        assert "Open runs of trips.travel: 2, such as Oslo, Rome" in result.out
        assert words in result.out
        assert findings(check(new, url, "--json"))[kind, "Open runs of trips.travel"] == {"Oslo", "Rome"}
    diverged = check(trips("step"), url).out
    assert "Fix: Roll the code back" in diverged and "`if flow.version >= 2`" in diverged
    assert "retry" not in diverged  # no run has failed yet


def test_a_rollback_past_the_version_of_open_runs_is_found(check, sqlite_url):
    async def work(bus):
        await bus.send(new.Travel("Oslo"))
        await bus.drain()

    run(new := trips(version=2), sqlite_url, work)
    assert "Keep a worker of the newer version" in check(trips(), sqlite_url).out


def test_nothing_is_written_to_an_sqlite_file(check, sqlite_url):
    old = release()
    run(old, sqlite_url, lambda bus: bus.send(old.Order("small")))
    path = Path(path_of(sqlite_url))
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = DELETE")  # as in a copy
    before = path.read_bytes()
    assert check(release(int, version=2, without=["mail"]), sqlite_url).code == 0
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.no_schema
@pytest.mark.parametrize("url", ["postgres"], indirect=True)
def test_it_needs_no_write_and_no_stored_function_on_postgresql(check, left):
    with psycopg.connect(left, autocommit=True) as db:
        functions = (
            "SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'postroom'::regnamespace"
        )
        db.execute(f"DROP FUNCTION {', '.join(name for (name,) in db.execute(functions))} CASCADE")
        db.execute(f"ALTER DATABASE {db.info.dbname} SET default_transaction_read_only = on")
        try:
            assert len(findings(check(release(int), left, "--json"))) == 9
        finally:
            db.execute(f"ALTER DATABASE {db.info.dbname} RESET default_transaction_read_only")
        assert db.execute(functions).fetchall() == []


def test_no_sqlite_database_is_made_or_migrated(check, sqlite_url):
    path = Path(path_of(sqlite_url))
    assert "There is no database at" in check(release(), sqlite_url).refusal
    assert not path.exists()
    path.touch()
    assert "has none of postroom's tables" in check(release(), sqlite_url).refusal
    assert path.read_bytes() == b""
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            "CREATE TABLE postroom_migrations (number); INSERT INTO postroom_migrations VALUES (1)"
        )
    before = path.read_bytes()
    assert "Run: postroom migrate" in check(release(), sqlite_url).refusal
    assert path.read_bytes() == before


@pytest.mark.no_schema
def test_no_postgresql_database_is_set_up_or_migrated(check, postgres_url):
    assert "has none of postroom's tables" in check(release(), postgres_url).refusal
    with psycopg.connect(postgres_url, autocommit=True) as db:
        db.execute("CREATE SCHEMA postroom; CREATE TABLE postroom.migrations AS SELECT 1 AS number")
        assert "Run: postroom migrate" in check(release(), postgres_url).refusal
        assert db.execute("SELECT number FROM postroom.migrations").fetchall() == [(1,)]


def test_a_large_backlog_is_read_in_pages_with_progress(check, sqlite_url, monkeypatch):
    old, new = release(), release(int)
    run(old, sqlite_url, lambda bus: bus.send_all(old.Order(f"{n}{'x' * 100_000}") for n in range(150)))
    monkeypatch.setattr(command, "LINE_INTERVAL", 0)
    monkeypatch.setattr(pages, "BYTES", 200_000)
    tracemalloc.start()
    try:
        result = check(new, sqlite_url)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5_000_000
    assert result.out.startswith("Unfinished Order messages: 150, such as")
    assert "Found 1 problem." in result.out
    assert result.err.splitlines()[:2] == ["Checking messages: 2", "Checking messages: 4"]
