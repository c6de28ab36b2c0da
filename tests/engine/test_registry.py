"""Connecting refuses a name that another app owns, and a field that was renamed without a new version."""

import asyncio
import sys
from dataclasses import dataclass, field, make_dataclass
from types import ModuleType

import pytest
from pydantic import BaseModel, create_model
from sqlalchemy.orm import Session

from postroom import App, ConfigurationError, Event, Module, Saga, View, applies, starts
from postroom.model.codec import codec_for
from tests.support.bus import Job, Noted


def with_handler(module, seen=None):
    @module.handler
    async def noted(event: Noted):
        seen.append(event.n)

    return "notes.noted"


def with_command_handler(module):
    @module.handler
    async def job(command: Job): ...

    return "notes.job"


def with_saga(module, fields=(), **stored_as):
    @dataclass
    class Base(Saga):
        @starts(by="n")
        async def job(self, command: Job): ...

    module.saga(stored("Bill", Base, fields, **stored_as))
    return "Bill"


def with_view(module, fields=(), **stored_as):
    @dataclass
    class Base(View):
        @applies(by="n")
        def noted(self, event: Noted): ...

    module.view(stored("Bill", Base, fields, **stored_as))
    return "Bill"


def with_message(module, fields, **stored_as):
    kind = stored("Bill", Event, fields, **stored_as)

    @module.handler
    async def billed(event: kind): ...


def with_projection(module):
    ledger = module.projection("ledger")
    ledger.reset(lambda: None)

    @ledger.on
    def noted(event: Noted, db: Session): ...

    return "ledger"


def stored(class_name, base, fields, **stored_as):
    """A dataclass. Each field is the name of an int, or a name and a type."""
    types = dict((each, int) if isinstance(each, str) else each for each in fields)
    body = {name: field(default_factory=kind) for name, kind in types.items()}
    return dataclass(type(class_name, (base,), {"__annotations__": types, **body}, **stored_as))


def service(name, declare, /, *arguments, shared=False, app_aliases=(), **keywords):
    app, module = App(name, aliases=app_aliases), Module("notes")
    declare(module, *arguments, **keywords)
    app.include(module, shared=shared)
    return app


async def connect(app, url):
    async with app.connect(url):
        pass


@pytest.mark.parametrize(
    "declare", [with_handler, with_command_handler, with_saga, with_view, with_projection]
)
async def test_a_name_belongs_to_the_first_app_until_it_is_forgotten(url, declare):
    name = declare(Module("notes"))
    await connect(service("billing", declare), url)
    with pytest.raises(ConfigurationError, match=f"(?s){name}, and so has the app 'billing'.*shared=True"):
        await connect(service("shipping", declare), url)
    await connect(service("billing", declare), url)
    async with App("billing").connect(url) as bus:
        await bus.admin.forget(name)
    await connect(service("shipping", declare), url)


async def test_of_apps_that_connect_at_once_one_is_let_in(url):
    def declare(module):
        with_handler(module)
        with_view(module)

    await connect(App("empty"), url)
    apps = [service(f"app{n}", declare) for n in range(4)]
    results = await asyncio.gather(*(connect(app, url) for app in apps), return_exceptions=True)
    assert sorted(type(each).__name__ for each in results) == ["ConfigurationError"] * 3 + ["NoneType"]


async def test_an_alias_takes_no_handler_from_another_app(url):
    await connect(service("billing", with_handler), url)
    app = App("shipping")

    @app.handler(aliases=["notes.noted"])
    async def noted(event: Noted): ...

    with pytest.raises(ConfigurationError, match="'billing'"):
        await connect(app, url)


async def test_a_renamed_app_keeps_its_backlog_and_can_be_rolled_back(url):
    seen = []
    async with service("store", with_handler).connect(url) as bus:
        await bus.publish(Noted(1))
    async with service("shop", with_handler, seen, app_aliases=["store"]).run(url) as bus:
        await bus.drain()
    assert seen == [1]
    await connect(service("store", with_handler), url)


async def test_the_own_handlers_of_a_renamed_app_look_renamed(url):
    old, new = App("store"), App("shop", aliases=["store"])
    with_handler(old)
    with_handler(new)
    await connect(old, url)
    with pytest.raises(ConfigurationError, match=r"aliases=\['store.noted'\]"):
        async with new.run(url):
            pass


async def test_apps_that_share_a_module_handle_each_event_once(url):
    seen = []
    one, other = (service(name, with_handler, seen, shared=True) for name in ("billing", "shipping"))
    async with one.run(url) as bus, other.run(url), App("sender").connect(url) as sender:
        await sender.send_all(Noted(n) for n in range(10))
        await bus.drain()
    assert sorted(seen) == list(range(10))


@pytest.mark.parametrize("declare", [with_message, with_saga, with_view])
async def test_a_renamed_field_needs_a_new_version(url, declare):
    await connect(service("shop", declare, ["amount"]), url)
    for _ in range(2):  # a refusal records nothing
        with pytest.raises(ConfigurationError, match=r"Bill has lost amount and gained total.*version=2"):
            await connect(service("shop", declare, ["total"]), url)
    with pytest.raises(ConfigurationError, match="lost amount"):
        await connect(service("shop", declare, ["total"], name="Invoice", aliases=["Bill"]), url)
    await connect(service("shop", declare, ["total"], version=2), url)
    await connect(service("shop", declare, ["amount"]), url)


async def test_fields_come_and_go_one_deploy_at_a_time_and_any_can_be_rolled_back(url):
    for fields in ["a"], ["a", "b"], ["b"], ["a"], ["b"]:
        await connect(service("shop", with_message, fields), url)


async def test_a_rename_after_a_rollback_is_refused(url):
    for fields in ["a", "b"], ["a"], ["a", "b"]:
        await connect(service("shop", with_message, fields), url)
    with pytest.raises(ConfigurationError, match="has lost b and gained c"):
        await connect(service("shop", with_message, ["a", "c"]), url)


@pytest.mark.parametrize(
    ("wrap", "is_model"), [(lambda line: list[line], False), (lambda line: dict[str, line | None], True)]
)
async def test_a_field_of_a_nested_class(sqlite_url, wrap, is_model):
    def release(name):
        line = create_model("Line", **{name: int}) if is_model else make_dataclass("Line", [(name, int)])
        return service("shop", with_saga, [("lines", wrap(line))])

    await connect(release("price"), sqlite_url)
    with pytest.raises(ConfigurationError, match=r"lost lines\.price and gained lines\.cost"):
        await connect(release("cost"), sqlite_url)


def test_the_shape_of_a_recursive_class_ends():
    class Node(BaseModel):
        children: list["Node"]

    assert codec_for(Node).field_paths == {"": ["children"], "children.": ["children"]}


async def test_services_have_their_own_subsets_of_a_message(url):
    def release(name, fields):
        app = App(name)
        with_message(app, fields)
        return app

    for name, fields in ("sales", "abc"), ("mail", "a"), ("tax", "bd"), ("mail", "c"), ("sales", "abc"):
        await connect(release(name, fields), url)
    with pytest.raises(ConfigurationError, match="lost c and gained e"):
        await connect(release("mail", "e"), url)


@pytest.mark.parametrize("imports", ["import bills", "from bills import Bill", "from bills import Account"])
async def test_a_message_that_the_app_only_sends_or_emits(sqlite_url, monkeypatch, imports):
    def release(name):
        bills = (
            "from dataclasses import dataclass\nfrom postroom import Aggregate, Event\n"
            f"@dataclass\nclass Bill(Event):\n    {name}: int\nclass Account(Aggregate): ..."
        )
        for module, source in (
            ("bills", bills),
            ("till", f"import postroom\n{imports}\napp = postroom.App('till')"),
        ):
            monkeypatch.setitem(sys.modules, module, ModuleType(module))
            exec(source, vars(sys.modules[module]))
        return sys.modules["till"].app

    await connect(release("amount"), sqlite_url)
    with pytest.raises(ConfigurationError, match="lost amount"):
        await connect(release("total"), sqlite_url)


async def test_connecting_again_reads_the_registry_once_and_writes_nothing(url, monkeypatch):
    def declare(module):
        with_message(module, ["amount"], name="Billed")
        with_view(module, ["amount"])

    def counted(method):
        original = getattr(store, method)

        async def call(self, query, /, **parameters):
            calls.append((method, "claim" in query.sources and "record" in query.sources))
            return await original(self, query, **parameters)

        monkeypatch.setattr(store, method, call)

    calls = []
    async with service("shop", declare).connect(url) as bus:
        store = type(bus._runtime.database)
    await connect(App("empty"), url)  # its first connection adds the cursor of its schedules
    counted("fetch")
    counted("execute")
    await connect(App("empty"), url)
    opening = calls.count(("execute", False))
    calls.clear()
    await connect(service("shop", declare), url)
    assert [method for method, is_registry in calls if is_registry] == ["fetch"]
    assert calls.count(("execute", False)) == opening
