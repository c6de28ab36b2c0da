"""G7: a failure is recorded whatever the exception is, and wherever user code raises it."""

import asyncio
import sqlite3
from dataclasses import dataclass, make_dataclass

import psycopg
import pytest

from postroom import App, Command, Reject, RoutingSlip, Saga, View, applies, starts
from tests.support import eventually
from tests.support.bus import ONCE, Noted
from tests.support.slips import Parcel, Shop, ending

TEXT, STORED = "nul \0 surrogate \ud800", r"nul \x00 surrogate \ud800"
Handle = sqlite3.Connection | psycopg.Connection


class Abort(BaseException):
    """As gevent's and pytest's are."""


class Proxy(Exception):
    """Formatting it raises KeyError on Pythons before 3.11.9 and 3.12.3."""

    def __getattr__(self, name):
        return {}[name]


class Empty(Exception):
    def __len__(self):
        return 0


@dataclass(frozen=True)
class Frozen(Exception):
    text: str

    def __str__(self):
        return self.text


def noted(text):
    """The text is in the error, its cause and its note, and so all over the traceback."""
    error = ValueError(text)
    error.add_note(text)
    error.__cause__ = KeyError(text)
    return error


def misplaced(text):
    """Its source line is no str, so that no Python can format it."""
    return SyntaxError(text, ("rules", 1, 1, 7))


@pytest.fixture(
    params=[noted, SystemExit, GeneratorExit, asyncio.CancelledError, Abort, Proxy, Empty, Frozen, misplaced]
)
def fail(request):
    def fail(*_):
        raise request.param(TEXT)

    return fail


async def test_an_error_is_recorded_from_keys_providers_behaviors_sagas_and_handles(app, url, fail):
    kinds = [make_dataclass(f"Kind{n}", [], bases=(Command,)) for n in range(5)]

    async def behavior(call, call_next):
        fail()

    app.provide(complex, lambda: fail())

    @app.handler(retry=ONCE, keys=fail)
    async def keyed(command: kinds[0]): ...

    @app.handler(retry=ONCE)
    async def provided(command: kinds[1], value: complex): ...

    @app.handler(retry=ONCE, timeout=60, behaviors=[behavior])
    async def wrapped(command: kinds[2]): ...

    @app.handler(retry=ONCE)
    def handled(command: kinds[3], db: Handle):
        fail()

    @app.saga(retry=ONCE)
    @dataclass
    class Process(Saga):
        @starts
        async def start(self, command: kinds[4]):
            fail()

    async with app.connect(url) as bus, App("till").connect(url) as sender:
        await sender.send_all(kind() for kind in kinds)
        await bus.drain(timeout=30)
        letters = await bus.admin.dead_letters()
    assert len(letters) == len(kinds)
    assert [(each.handler, each.error) for each in letters if STORED not in each.error] == []


@pytest.mark.parametrize("error", [ValueError(TEXT), Reject(TEXT, code=TEXT)], ids=["error", "reject"])
async def test_an_error_is_recorded_from_a_slips_step_and_its_undo(url, error):
    app = Shop()
    routes = RoutingSlip(app.steps("ab"))
    app.faults = {"b": error, "-a": error}
    async with app.connect(url) as bus:
        receipt = await bus.slips.start(Parcel(), routes)
        assert await ending(bus, receipt) == ("stuck", ["a"])
        slip, [letter] = await bus.slips.get(receipt.id), await bus.admin.dead_letters()
        assert STORED in slip.failure.reason and STORED in slip.history[-1].detail and STORED in letter.error
        del app.faults["-a"]
        await bus.admin.retry(letter.id)
        assert await ending(bus, receipt) == ("failed", ["a", "-a"])


async def test_an_error_is_recorded_from_a_view_and_a_projection(app, url, fail):
    @app.view
    @dataclass
    class Tally(View):
        @applies(by="n")
        def noted(self, event: Noted):
            fail()

    table = app.projection("table")

    @table.reset
    def create(db: Handle): ...

    @table.on
    def insert(event: Noted, db: Handle):
        fail()

    async with app.run(url) as bus:
        await bus.publish(Noted())

        async def errors():
            found = [each.error for each in (await bus.admin.status()).read_models]
            return all(found) and found

        assert [STORED in error for error in await eventually(errors)] == [True, True]
