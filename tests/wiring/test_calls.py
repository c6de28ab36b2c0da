import contextvars
import threading

import pytest

from postroom import App, Context, Module
from tests.wiring.shop import Cancel, Place, wired

tenant = contextvars.ContextVar("tenant")


async def test_async_runs_on_the_loop_and_def_in_a_thread_with_context_variables(deliver):
    app = App("shop")

    @app.handler
    async def place(command: Place, ctx: Context):
        return threading.current_thread(), type(ctx)

    @app.handler
    def cancel(command: Cancel):
        return threading.current_thread(), tenant.get()

    tenant.set("acme")
    assert await deliver(app, Place()) == (threading.current_thread(), Context)
    thread, value = await deliver(app, Cancel())
    assert thread is not threading.current_thread()
    assert value == "acme"


async def test_stop_iteration_is_an_ordinary_failure(deliver):
    app = App("shop")

    @app.handler
    def place(command: Place):
        next(iter(()))

    with pytest.raises(RuntimeError, match="StopIteration"):
        await deliver(app, Place())


async def test_behaviors_nest_from_the_app_inwards(deliver):
    def tag(name):
        async def behavior(call, call_next):
            return f"{name}({await call_next()})"

        return behavior

    app, sales, other = App("shop"), Module("sales"), Module("other")
    sales.behavior(tag("module"))
    other.behavior(tag("other"))
    app.behavior(tag("first"))
    app.behavior(tag("second"))

    @sales.handler(behaviors=[tag("own")])
    def place(command: Place):
        return "place"

    @app.handler
    async def cancel(command: Cancel):
        return "cancel"

    wiring = wired(app, sales, other)
    assert await deliver(wiring, Place()) == "first(second(module(own(place))))"
    assert await deliver(wiring, Cancel()) == "first(second(cancel))"


async def test_one_context_serves_the_attempt_and_each_call_has_fresh_providers(deliver):
    app, contexts, lists = App("shop"), [], []

    def make_list(ctx: Context):
        contexts.append(ctx)
        return []

    app.provide(list, make_list)

    @app.behavior
    async def twice(call, call_next):
        contexts.append(call.context)
        await call_next()
        await call_next()
        return call.message, call.handler

    @app.handler
    async def place(command: Place, ctx: Context, made: list):
        contexts.append(ctx)
        lists.append(made)

    assert await deliver(app, Place("B2")) == (Place("B2"), "shop.place")
    assert (len(contexts), len(set(contexts))) == (5, 1)
    assert lists[0] is not lists[1]
