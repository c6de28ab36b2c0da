import asyncio
import json
import re
import subprocess
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import BaseModel, Field, field_validator

import postroom
from postroom import (
    Aggregate,
    App,
    Command,
    ConfigurationError,
    Context,
    Event,
    Flow,
    Hold,
    InvalidMessage,
    NotFound,
    Personal,
    Reject,
    Retry,
    RoutingSlip,
    Saga,
    SubjectErased,
    View,
    applies,
    handles,
    starts,
)
from postroom.admin.erasure import requests
from postroom.admin.erasure.eraser import Eraser, Round
from postroom.admin.erasure.tables import TABLES
from postroom.admin.erasure.texts import Texts
from postroom.model.personal import Marks
from postroom.storage import queue
from tests.support.bus import is_sqlite, sql
from tests.support.servers import postgres_binaries
from tests.support.timings import set_timings
from tests.support.waiting import eventually

ANN, BOB = 'ann"é@example.com', "bob@example.com"
Email = Annotated[str, Personal("person", by="person")]


@dataclass
class Home:
    street: Annotated[str | None, Personal("person", by="person")]


@dataclass
class Enrol(Command[Home]):
    person: str
    email: Email
    homes: list[Home] = field(default_factory=list)
    trouble: str = ""
    note: str = ""


@dataclass
class Enrolled(Event):
    email: Annotated[str, Personal("person")]


@dataclass
class Member(Aggregate, snapshot_every=2):
    email: str = ""

    @applies
    def enrolled(self, event: Enrolled):
        self.email = event.email


@dataclass
class Card(View, indexes=[("email",)]):
    email: Annotated[str, Personal("person")] = ""

    @applies
    def enrolled(self, event: Enrolled):
        self.email = event.email


@pytest.fixture
def app():
    app = App("club")
    app.view(Card)
    set_timings(app, erasure_interval=0.02)

    @app.handler(retry=Retry(1))
    async def enrol(command: Enrol, ctx: Context):
        if command.trouble:
            raise (Reject if command.trouble == "reject" else ValueError)(f"{command.email!r} is bad")
        member = await ctx.load(Member, command.person)
        for _ in range(6):
            member.emit(Enrolled(command.email))
        return Home(f"Result Road of {command.person}")

    return app


@pytest.fixture(autouse=True)
def _no_rest(monkeypatch):
    monkeypatch.setattr(requests, "_REST", 0)


def stored(url):
    """Every byte of the SQLite file and its WAL, or what pg_dump gives."""
    if is_sqlite(url):
        path = Path(url.removeprefix("sqlite:///"))
        # In another process, since closing a file drops all of this one's locks on it.
        command = ["cat", *path.parent.glob(f"{path.name}*")]
    else:
        command = [Path(postgres_binaries()) / "pg_dump", "--data-only", url]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def payloads(url, name):
    query = f"SELECT CAST(payload AS text) FROM postroom.messages WHERE name = '{name}' ORDER BY seq"
    return [json.loads(text) for (text,) in sql(url, query)]


async def erased_event(bus):
    async with asyncio.timeout(10):
        async for change in bus.events(SubjectErased, cursor=0):
            return change.event
    return None


async def test_a_subject_goes_from_messages_results_errors_snapshots_and_views(app, url):
    async with app.connect(url) as bus, app.connect(url) as other:
        for person, email in (("a", ANN), ("b", BOB)):
            await bus.send(Enrol(person, email, [Home(f"Long Lane of {person}")]), id=f"first {person}")
            await bus.send_all([Enrol(person, email, trouble="reject"), Enrol(person, email, trouble="die")])
        await bus.drain()
        assert (await other.streams.load(Member, "a")).email == ANN
        assert "ann" in stored(url)

        erasure = await bus.admin.erase("person", "a", actor="dpo")

        assert erasure.changed == {"Enrol": 5, "Enrolled": 6, "Card": 1}
        assert erasure.pending == erasure.remaining == []
        left = stored(url)
        assert not re.findall(r"ann\\*\"|Lane of a|Road of a", left)
        assert all(
            text in left for text in (f"'{BOB}' is bad", "Lane of b", "Road of b", "'[erased]' is bad")
        )
        assert (await other.streams.load(Member, "a")).email == ""
        assert (await other.streams.load(Member, "b")).email == BOB
        assert await erased_event(bus) == SubjectErased("person", "a")
        assert [each.id for each in await bus.views.find(Card, where={"email": ""})] == ["a"]
        assert sql(url, "SELECT key FROM postroom.read_model_index_entries WHERE id = 'a'") == [("",)]
        digests = dict(sql(url, "SELECT id, digest FROM postroom.messages WHERE id LIKE 'first %'"))
        assert digests["first a"] == "erased" != digests["first b"]
        assert (await bus.send(Enrol("a", ANN, [Home("Long Lane of a")]), id="first a")).duplicate
        await bus.admin.rebuild("Card")
        await bus.drain()
        assert [each.email for each in await bus.views.find(Card)] == ["", BOB]
        assert (await bus.admin.erase("person", "a")).changed == {}


async def test_unmarked_places_are_listed_and_another_subject_keeps_the_same_value(app, url):
    async with app.connect(url) as bus:
        await bus.send(Enrol("a", BOB, note=f"write to {BOB}"), id="noted")
        await bus.send(Enrol("a", BOB), id=f"for {BOB}")
        await bus.send(Enrol("b", BOB, trouble="die"))
        await bus.drain()
        preview = await requests.erase(bus._runtime, "person", ["a"], None, is_dry=True)
        assert [each["email"] for each in payloads(url, "Enrol")] == [BOB] * 3

        erasure = await bus.admin.erase("person", "a")

        assert erasure == preview
        assert "message noted (Enrol)" in erasure.remaining
        assert "messages.id, where seq = 2" in erasure.remaining
        assert [each["email"] for each in payloads(url, "Enrol")] == ["", "", BOB]
        assert BOB in (await bus.admin.dead_letters())[0].error
        assert BOB in payloads(url, "CommandFailed")[0]["reason"]


async def test_old_versions_and_aliases_are_reached_and_a_newer_version_is_pending(url):
    @dataclass
    class Before(Event, name="Joined"):
        who: int
        mail: str

    @dataclass
    class Later(Event, name="Arrived", version=3):
        person: int

    @dataclass
    class Arrived(Event, aliases=["Joined"], version=2):
        person: int
        email: Email

        @classmethod
        def upcast(cls, data, version):
            return {"person": data["who"], "email": data["mail"]}

    async with App("old").connect(url) as bus:
        await bus.publish(Before(7, ANN))
        await bus.publish(Before(8, BOB))
        await bus.publish(Later(9))
    async with App("new").connect(url) as bus:
        assert (await bus.admin.erase("person", "7")).changed == {"Arrived": 1}
        [pending] = (await bus.admin.erase("person", "9")).pending
    assert "cannot read Arrived at version 3" in pending
    assert payloads(url, "Joined") == [{"person": 7, "email": ""}, {"who": 8, "mail": BOB}]
    assert sql(url, "SELECT version FROM postroom.messages WHERE name = 'Joined' ORDER BY seq") == [
        (2,),
        (1,),
    ]


@dataclass
class Court(Command):
    person: str
    email: Email


@dataclass
class Woo(Command[Home]):
    person: str
    email: Email


@dataclass
class Agreed(Event):
    person: str


@dataclass
class Parcel:
    person: str
    email: Email
    padding: str = ""


@dataclass
class Signature:
    name: Annotated[str, Personal("person", by="person")]


async def test_open_processes_keep_their_values_and_workers_erase_them_at_the_end(app, url):
    seen = []

    @app.saga
    @dataclass
    class Courtship(Saga):
        email: Annotated[str, Personal("person")] = ""

        @starts(by="person")
        def begin(self, command: Court):
            self.email = command.email

        @handles(by="person")
        def end(self, event: Agreed):
            seen.append(self.email)
            self.complete()

    @app.workflow(by="person")
    async def woo(command: Woo, flow: Flow):
        home = await flow.call(Enrol(command.person, command.email, note="x" * 5000))
        await flow.ask(Hold(title="Sign", form=Signature), Parcel(command.person, command.email))
        seen.append(command.email)
        return home

    @app.activity("app://sign")
    async def sign(document: Parcel) -> Hold:
        return Hold(title="Sign", form=Signature)

    @sign.answered
    async def signed(document: Parcel, answer: Signature):
        seen.append(document.email)

    async with app.connect(url) as bus:
        await bus.send_all([Court("a", ANN), Woo("a", ANN)])
        await bus.slips.start(Parcel("a", ANN, "x" * 5000), RoutingSlip([sign]))
        await bus.schedules.set("news", Enrol("a", ANN), every=3600, missed="skip")
        await bus.drain()
        erasure = await bus.admin.erase("person", "a")
        assert sorted(each.split()[0] for each in erasure.pending) == [
            *("message", "saga", "slip", "work", "workflow")
        ]
        assert erasure.remaining == []
        assert not payloads(url, "postroom.SubjectErased")

    async with app.run(url) as bus:  # with no machine in its cache, so the run is replayed
        await bus.publish(Agreed("a"))
        for item in await bus.worklist.find():
            await bus.worklist.complete(item.id, Signature("Ann Signer"), actor="clerk")
        assert await erased_event(bus) == SubjectErased("person", "a")
        assert seen == [ANN] * 3
        assert not re.findall(r"ann\\*\"|Ann Signer|Road of a", stored(url))
        assert [each.document["email"] for each in await bus.slips.find()] == [""]
        assert (await bus.sagas.get(Courtship, "a")).state.email == ""


async def test_workers_finish_an_erasure_that_was_interrupted(app, url, monkeypatch):
    async def fail(*arguments):
        raise InterruptedError

    set_timings(app, erasure_takeover=0)
    async with app.connect(url) as bus:
        await bus.send_all([Enrol("a", ANN), Enrol("a", ANN, trouble="die")])
        await bus.drain()
        with monkeypatch.context() as patch, pytest.raises(InterruptedError):
            patch.setattr(queue, "rewrite", fail)
            await bus.admin.erase("person", "a")
    async with app.run(url) as bus:
        await erased_event(bus)
        assert not re.findall(r"ann\\*\"", stored(url))


def before_first(monkeypatch, owner, name, action):
    """Awaits `action()` before the first call of an async function."""
    original = getattr(owner, name)

    async def delayed(*arguments):
        monkeypatch.setattr(owner, name, original)
        await action()
        return await original(*arguments)

    monkeypatch.setattr(owner, name, delayed)


async def test_the_error_of_work_that_ends_during_an_erasure_is_struck(app, url, monkeypatch):
    async with app.connect(url) as bus:
        await bus.send(Enrol("a", ANN))
        await bus.drain()
        await bus.send(Enrol("a", ANN, trouble="die"))
        before_first(monkeypatch, Eraser, "_save", bus.drain)
        await bus.admin.erase("person", "a")
        assert "'[erased]' is bad" in (await bus.admin.dead_letters())[0].error
        assert not re.findall(r"ann\\*\"", stored(url))


async def test_a_snapshot_that_is_saved_during_the_rewrite_is_dropped(app, url, monkeypatch):
    save = Eraser._save

    async def overtaken(*arguments):
        saved = await save(*arguments)
        sql(url, f"""INSERT INTO postroom.aggregate_snapshots VALUES ('Member/a', 6, 'e', 's', '"{BOB}"')""")
        return saved

    async with app.connect(url) as bus:
        await bus.send(Enrol("a", BOB))
        await bus.drain()
        monkeypatch.setattr(Eraser, "_save", overtaken)
        await bus.admin.erase("person", "a")
        assert BOB not in stored(url)


async def test_an_earlier_erasure_does_not_end_a_later_one_that_has_pending_work(app, url, monkeypatch):
    async def erase_again():
        await bus.send(Enrol("a", ANN))
        assert (await bus.admin.erase("person", "a")).pending

    async with app.connect(url) as bus:
        before_first(monkeypatch, requests, "_conclude", erase_again)
        await bus.admin.erase("person", "a")
        assert not payloads(url, "postroom.SubjectErased")
    async with app.run(url) as bus:
        await erased_event(bus)
        assert [each["email"] for each in payloads(url, "Enrol")] == [""]


@dataclass
class Greet(Command):
    person: str


@dataclass
class Greeted(Event):
    person: str
    email: Email


class Pause:
    """Holds a handler between its read of a member's address and its use of that."""

    def __init__(self):
        self.has_read, self.resumed = asyncio.Event(), asyncio.Event()

    async def email(self, ctx, person):
        email = (await ctx.load(Member, person)).email
        self.has_read.set()
        await self.resumed.wait()
        return email


@pytest.mark.parametrize("reader", ["handler", "pure run", "saga", "slip"])
async def test_an_attempt_that_read_a_value_before_the_erasure_is_pending(app, url, reader):
    pause = Pause()
    set_timings(app, erasure_wait=0)

    async def greet(command: Greet, ctx: Context):
        ctx.publish(Greeted(command.person, await pause.email(ctx, command.person)))

    @dataclass
    class Greeting(Saga):
        email: Annotated[str, Personal("person")] = ""

        @starts(by="person")
        async def begin(self, command: Greet, ctx: Context):
            self.email = await pause.email(ctx, command.person)
            self.complete()

    @app.activity("app://address")
    async def address(document: Parcel, ctx: Context):
        document.email = await pause.email(ctx, document.person)

    if reader == "saga":
        app.saga(Greeting)
    else:
        app.handler(pure=reader == "pure run", keys=lambda command: [command.person])(greet)

    async with app.run(url) as bus:
        await bus.call(Enrol("a", ANN))
        if reader == "slip":
            await bus.slips.start(Parcel("a", ""), RoutingSlip([address]))
        else:
            await bus.send_all([Greet("a")] * (20 if reader == "pure run" else 1))
        await pause.has_read.wait()
        try:
            for _ in range(2):  # the second call finds no value
                erasure = await bus.admin.erase("person", "a")
                assert any("a running attempt of" in each for each in erasure.pending)
                assert not payloads(url, "postroom.SubjectErased")
        finally:
            pause.resumed.set()
        await erased_event(bus)
        assert not re.findall(r"ann\\*\"", stored(url))


async def test_attempts_that_began_after_the_rewrite_do_not_hold_an_erasure_up(app, url):
    pauses = {"a": Pause(), "b": Pause()}
    set_timings(app, erasure_wait=0)

    @app.handler
    async def greet(command: Greet, ctx: Context):
        await pauses[command.person].email(ctx, "a")

    async with app.run(url) as bus:
        await bus.call(Enrol("a", ANN))
        await bus.send(Greet("a"))
        await pauses["a"].has_read.wait()
        assert (await bus.admin.erase("person", "a")).pending
        await bus.send(Greet("b"))
        await pauses["b"].has_read.wait()
        pauses["a"].resumed.set()
        assert await erased_event(bus) == SubjectErased("person", "a")
        pauses["b"].resumed.set()


@pytest.mark.parametrize("ends_before", ["_save", "find"])
async def test_the_error_of_an_attempt_that_read_a_value_is_struck(app, url, monkeypatch, ends_before):
    pause = Pause()
    set_timings(app, erasure_wait=0)

    @app.handler(retry=Retry(1))
    async def greet(command: Greet, ctx: Context):
        raise ValueError(f"{await pause.email(ctx, command.person)} bounces")

    async def fail():
        pause.resumed.set()
        await eventually(bus.admin.dead_letters)

    async def after_the_first_round():
        before_first(monkeypatch, Eraser, ends_before, fail)

    async with app.run(url) as bus:
        await bus.call(Enrol("a", BOB))
        await bus.send(Greet("a"))
        await pause.has_read.wait()
        before_first(monkeypatch, Eraser, "erase", after_the_first_round)
        await bus.admin.erase("person", "a")
        assert "[erased] bounces" in (await bus.admin.dead_letters())[0].error
        assert BOB not in stored(url)


def test_what_only_time_can_settle_does_not_wait_for_open_work():
    found = Round()
    found.postpone(["a", "b"], "a saga", ("saga:Courtship", "1"))
    found.postpone(["a"], "a batch of a view")
    found.postpone(["a", "b"], "a message", 7)
    assert found.waiting == {"a": [], "b": [("saga:Courtship", "1"), 7]}


async def test_a_received_event_is_about_its_aggregate_and_not_about_the_run(app, url):
    @dataclass
    class Refer(Command):
        person: str

    @dataclass
    class Referred(Event):
        person: str  # who has referred the member
        email: Annotated[str, Personal("person")]

    @dataclass
    class Friend(Aggregate):
        @applies
        def referred(self, event: Referred): ...

    @app.handler
    async def court(command: Court, ctx: Context):
        (await ctx.load(Friend, command.person)).emit(Referred("b", command.email))

    @app.workflow(by="person", receives={Referred: "person"})
    async def refer(command: Refer, flow: Flow):
        await flow.receive(Referred)

    async with app.connect(url) as bus:
        for command in (Refer("b"), Court("a", ANN)):
            await bus.send(command)
            await bus.drain()
        assert (await bus.admin.erase("person", "b")).changed == {}
        assert (await bus.admin.erase("person", "a")).changed == {"Court": 1, "Referred": 2}
        assert not re.findall(r"ann\\*\"", stored(url))


async def test_the_reasons_in_the_processes_of_another_subject_keep_the_same_value(app, url):
    @app.workflow(by="person")
    async def woo(command: Woo, flow: Flow):
        return await flow.call(Enrol(command.person, command.email, trouble="reject"))

    async with app.connect(url) as bus:
        await bus.send(Woo("b", BOB))
        await bus.drain()
        await bus.send(Enrol("a", BOB))
        await bus.drain()
        assert (await bus.admin.erase("person", "a")).changed
        assert "[erased]" not in stored(url)


async def test_a_pruned_command_loses_its_digest_and_keeps_its_id(app, url):
    async with app.connect(url) as bus:
        await bus.send(Enrol("a", ANN), id="once")
        await bus.drain()
        await bus.admin.prune(older_than=0)
        await bus.admin.erase("person", "a")
        assert sql(url, "SELECT digest FROM postroom.messages WHERE id = 'once'") == [("erased",)]
        assert (await bus.send(Enrol("a", ANN), id="once")).duplicate


async def test_a_handler_that_erases_does_not_wait_for_itself(app, url):
    set_timings(app, erasure_wait=3600)

    @app.handler
    async def greet(command: Greet, ctx: Context):
        member = await ctx.load(Member, command.person)
        await bus.admin.erase("person", command.person)
        ctx.publish(Greeted(command.person, member.email))

    async with app.run(url) as bus:
        await bus.call(Enrol("a", ANN))
        await bus.send(Greet("a"))
        await erased_event(bus)
        assert payloads(url, "Greeted") == [{"person": "a", "email": ""}]


async def test_a_mark_inside_another_subjects_value_is_erased(app, sqlite_url):
    @dataclass
    class Handover:
        courier: str
        phone: Annotated[str, Personal("courier", by="courier")]
        email: Email

    @dataclass
    class HandedOver(Event):
        person: str
        handover: Annotated[Handover | None, Personal("person", by="person")]

    async with app.connect(sqlite_url) as bus:
        await bus.publish(HandedOver("a", Handover("c", "555 0100", ANN)))
        assert (await bus.admin.erase("courier", "c")).changed == {"HandedOver": 1}
        assert payloads(sqlite_url, "HandedOver")[0]["handover"] == {
            "courier": "c",
            "phone": "",
            "email": ANN,
        }
        assert (await bus.admin.erase("person", "a")).changed == {"HandedOver": 1}


async def test_a_quoted_mark_is_known_before_its_class_is_used(app, sqlite_url):
    @dataclass
    class Visited(Event):
        guest: str
        name: "Annotated[str, Personal('guest', by='guest')]"  # as with `from __future__ import annotations`

    @dataclass
    class Form:
        name: "Annotated[str, Personal('signer')]"

    async with app.connect(sqlite_url) as bus:
        assert (await bus.admin.erase("guest", "g")).changed == {}
        assert (await bus.admin.erase("signer", "s")).changed == {}


async def test_fields_with_aliases_are_erased(app, sqlite_url):
    class Subscribed(Event, BaseModel):
        model_config = {"serialize_by_alias": True}
        person: str = Field(alias="personId")
        email: Email = Field(alias="eMail")

    async with app.connect(sqlite_url) as bus:
        await bus.publish(Subscribed(personId="a", eMail=BOB))
        assert (await bus.admin.erase("person", "a")).changed == {"Subscribed": 1}


async def test_bad_calls_and_a_class_that_refuses_its_erased_value_change_nothing(app, sqlite_url):
    @dataclass
    class Picky(Event):
        person: str
        email: Email

        def __post_init__(self):
            if not self.email:
                raise ValueError("an email is needed")

    async with app.connect(sqlite_url) as bus:
        await bus.publish(Picky("a", BOB))
        with pytest.raises(NotFound, match="Did you mean 'person'"):
            await bus.admin.erase("persn", "a")
        with pytest.raises(InvalidMessage, match="1 to 10,000"):
            await bus.admin.erase("person")
        with pytest.raises(ConfigurationError, match=r"Picky would refuse.*an email is needed"):
            await bus.admin.erase("person", "a")
    assert payloads(sqlite_url, "Picky") == [{"person": "a", "email": BOB}]
    assert sql(sqlite_url, "SELECT id FROM postroom.process_states") == []


async def test_mistakes_in_marks_are_reported_on_connecting(app, sqlite_url):
    class Faulty(Command, BaseModel):
        person: str
        born: Annotated[date, Personal("person", by="person")]
        name: Annotated[str, Personal("person", by="person")] = Field(min_length=1)
        town: Annotated[str, Personal("person", by="persn")]
        phone: Annotated[str, Personal("person")]

    class Checked(Command, BaseModel):
        person: str
        email: Email

        @field_validator("email")
        @classmethod
        def has_domain(cls, value):
            assert "@" in value
            return value

    @app.handler
    async def take(command: Faulty | Checked): ...

    with pytest.raises(ConfigurationError) as raised:
        async with app.connect(sqlite_url):
            pass
    fields = [line.split()[0] for line in str(raised.value).splitlines()]
    assert sorted(fields) == ["Checked.email", "Faulty.born", "Faulty.name", "Faulty.phone", "Faulty.town"]


@dataclass
class Twig:
    person: str
    name: Annotated[str, Personal("person", by="person", erased="gone")]
    twigs: list["Twig"] = field(default_factory=list)


class Tree(BaseModel):
    person: int
    either: Home | Twig
    by_key: dict[str, tuple[int, Email]]
    maybe: Email | None
    tags: Annotated[list[str], Personal("person", by=lambda tree: tree.person + 1)]


def test_marks_are_found_at_any_depth_each_with_its_subject():
    twig = Twig("outer", "one", [Twig("inner", "two")])
    tree = Tree(person=1, either=twig, by_key={"k": (0, "three")}, maybe="four", tags=["five"])
    found = Marks(Tree, Tree).find([tree.model_dump(mode="json")], None, None)
    assert [(each.subject, each.holder[each.key], each.erased) for each in found] == [
        ("outer", "one", "gone"),
        ("inner", "two", "gone"),
        ("1", "three", ""),
        ("1", "four", None),
        ("2", ["five"], []),
    ]


@pytest.mark.parametrize("others", [0, 50])
def test_texts_are_struck_in_any_spelling_but_not_inside_words(others):
    texts = Texts()
    texts.add(["Ann", "Zoë", "张三", 4, 123456, *(f"other {each}" for each in range(others))])
    text = r"Annex \nAnn Zo\u00eb 客户张三不在 4 123456 1234567"
    assert texts.strike(text) == r"Annex \n[erased] [erased] 客户[erased]不在 4 [erased] 1234567"


# Times, hashes, random ids, states, and names from the app's code.
HARMLESS_COLUMNS = """
    name kind state status app handler subscriber sender worker owner model collection claimed_by cause action
    digest shape event_id later_handler later_name base methods fields host handler_name definition
""".split()  # noqa: SIM905
HARMLESS_TABLES = {
    "worker_leases": "has only the code's limits",
    "ended_sessions": "has hashes",
    "store_manifest": "has the locations of a store",
    "released_keys": "is emptied by the next tick",
    "read_model_indexes": "has digests, and the id of a document",
    "read_model_index_entries": "follows the documents, and is cleared with them",
    "server_epoch": "names the server",
}


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_every_column_that_can_hold_text_is_known(store):
    schema = (Path(postroom.__file__).parent / "storage" / store / "schema.sql").read_text("utf-8")
    tables = re.findall(r"TABLE postroom[._](\w+) \(\n(.*?)\n\)", schema, re.DOTALL)
    assert TABLES.keys() <= dict(tables).keys()
    unknown = [
        f"{table}.{column}"
        for table, body in tables
        for column in re.findall(r"^ +(\w+) (?:text|json)(?!.*GENERATED)", body, re.MULTILINE | re.IGNORECASE)
        if table not in HARMLESS_TABLES and column not in HARMLESS_COLUMNS and column != "since"
        if not column.endswith("_at") and column not in " ".join(TABLES.get(table, ())).split()
    ]
    assert unknown == []
