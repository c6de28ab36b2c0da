from dataclasses import dataclass, make_dataclass

import pydantic
import pytest

from postroom import App, Context, Module
from postroom.model.errors import ConfigurationError, PostroomError
from postroom.model.messages import Command, Event
from tests.wiring.shop import Cancel, Place, Placed, Shipped, mistakes, routed, wired


def on(module, kind, function_name, **options):
    def handle(message: kind): ...

    handle.__name__ = function_name
    module.handler(**options)(handle)


def event_in(module, name):
    cls = make_dataclass(name, [], bases=(Event,))
    cls.__module__ = module
    return cls


def test_types_and_routes_go_by_name_and_alias():
    class Paid(Event, pydantic.BaseModel, name="shop.Paid", aliases=["Settled"]): ...

    app, mail = App("shop"), Module("mail")
    on(app, Paid | Place, "both")
    on(mail, Paid, "thank")
    wiring = wired(app, mail, mail, app)
    assert wiring.app == "shop"
    own = {name: cls for name, cls in wiring.types.items() if not name.startswith("postroom.")}
    assert own == {"shop.Paid": Paid, "Settled": Paid, "Place": Place}
    assert routed(wiring, "Settled") == routed(wiring, "shop.Paid") == ["shop.both", "mail.thank"]


def test_a_base_class_takes_the_subclasses_known_at_start_up():
    class Base(Event): ...

    @dataclass(slots=True)
    class Early(Base): ...

    @dataclass
    class Unstorable(Base):
        context: Context

    app = App("shop")
    on(app, Base, "every")
    on(app, Early, "early")
    wiring = wired(app)

    @dataclass
    class Late(Base): ...

    assert routed(wiring, "Early") == ["shop.every", "shop.early"]
    assert "Unstorable" not in wiring.types
    assert [wiring.bases(handler, Early) for handler in wiring.routes["Early"]] == [(Base,), ()]
    for fine in (Early, Shipped, Cancel):
        wiring.check_sendable(fine)
    with pytest.raises(ConfigurationError, match=r"shop\.every.*Import it before connecting"):
        wiring.check_sendable(Late)
    with pytest.raises(PostroomError, match="Unstorable cannot be stored"):
        wiring.check_sendable(Unstorable)


def test_two_classes_cannot_share_a_name():
    @dataclass
    class Renamed(Event, aliases=["Placed"]): ...

    app = App("shop")
    on(app, Placed, "one")
    with pytest.raises(ConfigurationError, match="another class"):
        wired(app).check_sendable(event_in("other", "Placed"))
    on(app, Renamed, "two")
    assert "both stored as 'Placed'" in mistakes(app)


def test_a_handler_on_event_itself_settles_clashes():
    named, _ = event_in("far", "ClashNamed"), event_in(__name__, "ClashNamed")
    near, _far = event_in("tests.wiring.other", "ClashNear"), event_in("tests.other", "ClashNear")
    _early, latest = event_in("far", "ClashLate"), event_in("far", "ClashLate")
    app = App("shop")
    on(app, Event, "audit")
    on(app, named, "named")
    wiring = wired(app)
    assert [wiring.types[name] for name in ("ClashNamed", "ClashNear", "ClashLate")] == [named, near, latest]
    assert routed(wiring, "ClashNamed") == ["shop.audit", "shop.named"]
    assert "Event" not in wiring.types


def test_a_base_class_of_commands_is_refused_unless_each_has_its_handler():
    @dataclass
    class Order(Command): ...

    @dataclass
    class Rush(Order): ...

    app = App("shop")
    on(app, Order, "order")
    assert "base class of commands" in mistakes(app)
    on(app, Rush, "rush")
    assert routed(wired(app), "Rush") == ["shop.rush"]


def test_a_result_that_cannot_be_stored_is_refused_before_any_handler_runs():
    @dataclass
    class Open(Command[Context]): ...

    app = App("shop")
    on(app, Open, "open")
    assert "Open's result" in mistakes(app)


def test_after_takes_full_names_aliases_and_bare_names():
    app, billing = App("shop"), Module("billing")
    on(app, Placed, "ship", after=["pack", "pick", "billing.old", "billing.bill"])
    on(app, Placed, "pack", after=["picking"])
    on(app, Placed | Shipped, "pick", name="picking")
    on(billing, Event, "bill", aliases=["billing.old"])
    wiring = wired(app, billing)
    assert wiring.handlers["shop.ship"].after == ("shop.pack", "picking", "billing.bill")
    assert routed(wiring, "Placed") == ["picking", "billing.bill", "shop.pack", "shop.ship"]


@pytest.mark.parametrize(
    ("handlers", "text"),
    [
        ([(Place, "a", {}), (Place, "b", {})], "handled by shop.a and shop.b"),
        ([(Placed, "a", {}), (Shipped, "a", {})], "name or alias 'shop.a'"),
        ([(Placed, "a", {}), (Placed, "b", {"aliases": ["shop.a"]})], "name or alias 'shop.a'"),
        ([(Command, "a", {})], "base class of commands"),
        ([(dict, "a", {})], "dict, which is neither"),
        ([(Placed | None, "a", {})], "NoneType, which is neither"),
        ([(Placed, "bill", {}), (Placed, "b", {"after": ["bil"]})], "Did you mean 'shop.bill'"),
        ([(Placed, "a", {}), (Shipped, "b", {"after": ["a"]})], "shares no event with shop.a"),
        ([(Placed, "a", {"after": ["b"]}), (Placed, "b", {"after": ["a"]})], "cycle"),
        ([(Placed, "a", {"after": ["a"]})], "shop.a after shop.a"),
        ([(Placed, "a", {}), (Place, "b", {"after": ["a"]})], "after=, which is for events"),
        ([(Place, "a", {"start": "beginning"})], "start=, which is for events"),
        ([(Place, "a", {"keys": lambda: ["a"]})], "must take one argument"),
    ],
)
def test_a_mistake_is_reported_once(handlers, text):
    app = App("shop")
    for kind, name, options in handlers:
        on(app, kind, name, **options)
    report = mistakes(app)
    assert text in report
    assert "wiring mistakes" not in report


def test_all_mistakes_are_reported_together():
    class Forgotten(Event):
        order: str

    async def keys(message): ...

    app = App("shop")
    on(app, Place, "place", keys=keys)
    on(app, Forgotten, "forgotten")

    @app.handler
    def bare(event): ...

    @app.handler
    def empty(): ...

    @app.handler
    async def generator(event: Placed, unannotated, missing: bytes):
        yield

    @app.behavior
    def blocking(call, call_next): ...

    @app.behavior
    async def short(call): ...

    report = mistakes(app, Module("shop"))
    expected = [
        "keys function of shop.place is async",
        "shop.forgotten cannot take Forgotten",
        "'event' of shop.bare has no annotation",
        "shop.empty has no positional parameter",
        "shop.generator is a generator",
        "'unannotated' of shop.generator has no annotation",
        "Nothing provides bytes for parameter 'missing'",
        "blocking is not an async function",
        "short must take two arguments",
        "2 modules are called 'shop'",
    ]
    assert [text for text in expected if text not in report] == []
    assert f"has {len(expected)} wiring mistakes" in report
