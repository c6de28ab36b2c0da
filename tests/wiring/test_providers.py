import asyncio
import contextlib
import contextvars
import sqlite3
import threading
from typing import Annotated, NewType, Protocol

import pytest

from postroom import App, Context, Module
from tests.wiring.shop import Cancel, Place, mistakes, wired

Url = NewType("Url", str)


class Mailer(Protocol):
    def send(self): ...


def plain():
    return "value"


async def coroutine():
    return "value"


def generator():
    yield "value"


async def async_generator():
    yield "value"


def app_returning(kind, blocking=False, name="shop", command=Place, error=None):
    def place(command: command, value: kind):
        if error:
            raise error
        return value

    async def place_async(command: command, value: kind):
        return place(command, value)

    app = App(name)
    app.handler(place if blocking else place_async)
    return app


@pytest.mark.parametrize("scope", ["call", "app"])
@pytest.mark.parametrize("blocking", [False, True])
@pytest.mark.parametrize(
    "factory",
    [
        plain,
        coroutine,
        generator,
        async_generator,
        contextlib.contextmanager(generator),
        contextlib.asynccontextmanager(async_generator),
        lambda: coroutine(),
        lambda: generator(),
        lambda: async_generator(),
    ],
)
async def test_every_kind_of_factory(deliver, factory, blocking, scope):
    app = app_returning(Mailer, blocking)
    app.provide(Mailer, factory, scope=scope)
    async with contextlib.aclosing(wired(app)) as wiring:
        assert await deliver(wiring, Place()) == "value"


@pytest.mark.parametrize("kind", [Url, list[str], Annotated[str, "primary"]])
async def test_kinds_that_are_not_plain_classes(deliver, kind):
    app = app_returning(kind)
    app.provide(str, lambda: "other")
    app.provide(kind, plain)
    assert await deliver(app, Place()) == "value"


@pytest.mark.parametrize("blocking", [False, True])
async def test_generators_see_the_exception_in_reverse_order_and_cannot_swallow_it(deliver, blocking):
    seen = []

    async def url():
        try:
            yield "url"
        except KeyError:
            seen.append("url")

    def mailer(url: Url):
        try:
            yield "mailer"
        except KeyError:
            seen.append("mailer")

    app = app_returning(Mailer, blocking, error=KeyError("boom"))
    app.provide(Url, url)
    app.provide(Mailer, mailer)
    with pytest.raises(KeyError, match="boom"):
        await deliver(app, Place())
    assert seen == ["mailer", "url"]


@pytest.mark.parametrize("blocking", [False, True])
async def test_a_generator_may_reset_a_variable_and_may_fail_the_attempt(deliver, blocking):
    variable = contextvars.ContextVar("variable")

    def mailer():
        token = variable.set(1)
        yield
        variable.reset(token)
        raise OSError("cannot flush")

    app = app_returning(Mailer, blocking)
    app.provide(Mailer, mailer)
    with pytest.raises(OSError, match="cannot flush"):
        await deliver(app, Place())


async def test_a_def_handler_shares_its_thread_with_its_generator(deliver):
    app, barrier = App("shop"), threading.Barrier(8)

    def connect(url: Url):
        with contextlib.closing(sqlite3.connect(":memory:")) as connection:
            barrier.wait(30)
            yield connection

    app.provide(Url, coroutine)
    app.provide(sqlite3.Connection, connect)

    @app.handler
    def place(command: Place, one: sqlite3.Connection, two: sqlite3.Connection):
        return one is two and one.execute("select 1").fetchone()

    wiring = wired(app)
    assert await asyncio.gather(*(deliver(wiring, Place()) for _ in range(8))) == [(1,)] * 8


async def test_the_nearest_provider_wins_and_an_override_beats_all(deliver):
    app, other = App("shop"), Module("other")
    own, borrower = app_returning(Url, name="own"), app_returning(Url, name="borrower", command=Cancel)
    own.provide(Url, lambda: "own")
    assert await deliver(wired(app, own, borrower), Cancel()) == "own"
    other.provide(Url, lambda: "other")
    assert "which own and other each provide" in mistakes(app, own, borrower, other)
    app.provide(Url, lambda: "app")
    wiring = wired(app, own, borrower, other)
    assert [await deliver(wiring, Place()), await deliver(wiring, Cancel())] == ["own", "app"]
    assert await deliver(wired(app, own, overrides={Url: "fake"}), Place()) == "fake"
    assert await deliver(wired(borrower, overrides={Url: None}), Cancel()) is None


def test_mistakes_in_providers():
    def url(mailer: Mailer): ...
    def mailer(url: Url): ...
    def lasting(ctx: Context, short: list, missing: bytes): ...

    app = App("shop")
    app.provide(Url, url)
    app.provide(Mailer, mailer)
    app.provide(list, list)
    app.provide(list, list)
    app.provide(dict, lasting, scope="app")
    app.provide(Context, plain)
    report = mistakes(app)
    for text in (
        "Url -> Mailer -> Url",
        "provides list twice",
        "needs Context, which lasts for one call",
        "needs list, which lasts for one call",
        "Nothing provides bytes",
        "which postroom fills itself",
    ):
        assert text in report


async def test_app_scope_is_made_lazily_once_and_again_after_a_failure(deliver):
    calls = []

    async def mailer():
        calls.append(1)
        await asyncio.sleep(0)
        if len(calls) == 1:
            raise OSError("down")
        return object()

    app = app_returning(Mailer)
    app.provide(Mailer, mailer, scope="app")
    async with contextlib.aclosing(wired(app)) as wiring:
        assert calls == []
        with pytest.raises(OSError, match="down"):
            await deliver(wiring, Place())
        made = await asyncio.gather(*(deliver(wiring, Place()) for _ in range(20)))
    assert (len(set(made)), len(calls)) == (1, 2)


async def test_a_cancelled_attempt_does_not_cancel_the_making(deliver):
    started, release = asyncio.Event(), asyncio.Event()

    async def mailer():
        assert not started.is_set()
        started.set()
        await release.wait()
        return "value"

    app = app_returning(Mailer)
    app.provide(Mailer, mailer, scope="app")
    async with contextlib.aclosing(wired(app)) as wiring:
        first, second = (asyncio.ensure_future(deliver(wiring, Place())) for _ in range(2))
        await started.wait()
        first.cancel()
        await asyncio.wait([first])
        release.set()
        assert await second == "value"


async def test_closing_ends_a_factory_that_hangs(deliver):
    started = asyncio.Event()

    async def mailer():
        started.set()
        await asyncio.Event().wait()

    app = app_returning(Mailer)
    app.provide(Mailer, mailer, scope="app")
    wiring = wired(app)
    waiting = asyncio.ensure_future(deliver(wiring, Place()))
    await started.wait()
    await wiring.aclose()
    await asyncio.wait([waiting])
    assert waiting.cancelled()


async def test_app_scope_closes_newest_first_where_it_opened_despite_a_failure(deliver):
    closed = []

    def url():
        thread = threading.current_thread()
        yield "url"
        closed.append(("url", thread is threading.current_thread()))

    async def mailer(url: Url):
        task = asyncio.current_task()
        yield "mailer"
        closed.append(("mailer", task is asyncio.current_task()))
        raise OSError("cannot flush")

    app = app_returning(Mailer)
    app.provide(Mailer, mailer, scope="app")
    app.provide(Url, url, scope="app")
    wiring = wired(app)
    await deliver(wiring, Place())
    assert closed == []
    with pytest.raises(OSError, match="cannot flush"):
        await wiring.aclose()
    await wiring.aclose()
    assert closed == [("mailer", True), ("url", True)]
