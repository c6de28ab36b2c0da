from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Optional

from postroom import App, Context
from postroom.model.messages import Command
from tests.wiring.shop import Cancel, Place, Placed, Shipped, mistakes, wired

if TYPE_CHECKING:
    from decimal import Decimal


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


async def test_local_classes_resolve_even_if_defined_after_the_handler(deliver):
    def build():
        app = App("shop")

        @dataclass
        class Local(Command): ...

        @app.handler
        @logged
        async def local(command: Local, later: Later) -> Decimal:
            return type(later).__name__

        class Later: ...

        app.provide(Later, Later)
        return app, Local

    app, local = build()
    assert await deliver(app, local()) == "Later"


def declared(app):
    """Without the handlers that every app has."""
    return {name: each for name, each in wired(app).handlers.items() if not name.startswith("postroom.")}


def test_a_loop_variable_is_read_at_the_decorator():
    app = App("shop")
    for kind in (Place, Cancel):

        @app.handler(name=kind.__name__)
        def handle(command: kind): ...

    assert [handler.accepts for handler in declared(app).values()] == [(Place,), (Cancel,)]


def test_unions_and_annotated():
    app = App("shop")

    @app.handler
    def both(event: Annotated[Placed | Annotated[Shipped, 1], "note"], ctx: Annotated[Context, []]): ...

    assert wired(app).handlers["shop.both"].accepts == (Placed, Shipped)


async def test_every_kind_of_parameter(deliver):
    app = App("shop")
    app.provide(str, lambda: "provided")

    @app.handler
    async def place(
        command: Place,
        first: int = 1,
        second: str = "",
        /,
        third=3,
        ctx: Optional[Context] = None,  # noqa: UP045
        *rest,
        fifth: str | None,
        sixth: Decimal | None = None,
        **others,
    ):
        return first, second, third, type(ctx), rest, fifth, sixth, others

    assert await deliver(app, Place()) == (1, "provided", 3, Context, (), "provided", None, {})


async def test_methods_partials_and_callable_objects(deliver):
    class Service:
        async def __call__(self, command: Place):
            return "called"

        def cancel(self, command: Cancel, reason: str):
            return reason

    app = App("shop")
    app.provide(str, lambda: "provided")
    app.handler(Service())
    app.handler(functools.partial(Service().cancel, reason="bound"))
    assert list(declared(app)) == ["shop.Service", "shop.cancel"]
    assert [await deliver(app, Place()), await deliver(app, Cancel())] == ["called", "bound"]


async def test_a_class_is_a_factory_filled_by_type(deliver):
    class Database: ...

    @dataclass
    class Orders:
        database: Database
        size: int = 3

    app = App("shop")
    app.provide(Database, Database)
    app.provide(Orders, Orders)

    @app.handler
    def place(command: Place, orders: Orders):
        return type(orders.database), orders.size

    assert await deliver(app, Place()) == (Database, 3)


def test_an_unresolvable_annotation_is_named():
    app = App("shop")

    @app.handler
    def first(command: Decimal): ...

    @app.handler
    def second(command: Place, price: Decimal): ...

    @app.handler
    def third(command: Cancel, ctx: Decimal.Context | None = None): ...

    text = mistakes(app)
    for part in ("'command' of shop.first", "'price' of shop.second", "'ctx' of shop.third", "TYPE_CHECKING"):
        assert part in text
