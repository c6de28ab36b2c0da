from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from enum import Enum

import pytest
from pydantic import BaseModel

from postroom import (
    Aggregate,
    Command,
    ConfigurationError,
    Context,
    Event,
    InvalidMessage,
    NotFound,
    View,
    applies,
)
from postroom.storage import log
from postroom.views import follower
from tests.support.apps.ledger import Balance, Booked, Closed, app_with, documents, folded, model_status


async def test_a_view_folds_the_whole_log_in_order(url, monkeypatch):
    monkeypatch.setattr(follower, "BATCH", 64)
    events = [Booked(f"a{n % 7}", n, Decimal("999999999999.99999")) for n in range(500)]
    async with app_with().connect(url) as bus:
        await bus.send_all(events)
    async with app_with(Balance).connect(url) as bus:
        status = await model_status(bus)
        assert (status.lag, status.rebuilding, status.has_worker) == (500, True, False)
        assert status.oldest_age >= 0
        await bus.drain()
        assert await documents(bus) == folded(events)
        assert (await bus.views.get(Balance, "a3")).id == "a3"
        assert await bus.views.get(Balance, "nobody") is None
        status = await model_status(bus)
        assert (status.lag, status.rebuilding, status.oldest_age, status.error) == (0, False, None, None)


@pytest.mark.parametrize("together", [True, False])
async def test_a_deleted_document_starts_afresh(url, together):
    async with app_with(Balance).run(url) as bus:
        events = [Booked("a"), Booked("b"), Closed("a"), Closed("b"), Closed("c"), Booked("a", 5)]
        for batch in [events] if together else [[each] for each in events]:
            await bus.send_all(batch)
            await bus.drain()
        assert await documents(bus) == folded([Booked("a", 5)])
        with pytest.raises(ConfigurationError, match="copy for reading"):
            (await bus.views.get(Balance, "a")).delete()


async def test_waiting_downstream_reads_your_writes_from_another_connection(url):
    @dataclass
    class Book(Command):
        account: str

    @dataclass
    class Account(Aggregate):
        pass

    @dataclass
    class Entries(View):
        count: int = 0

        @applies
        def booked(self, event: Booked):
            self.count += 1

    app = app_with(Entries)

    @app.handler
    async def book(command: Book, ctx: Context):
        (await ctx.load(Account, command.account)).emit(Booked("ignored"))

    async with app.run(url), app.connect(url) as bus:
        for count in range(1, 11):
            await bus.wait(await bus.send(Book("eu/1")), downstream=True)
            assert await bus.views.get(Entries, "eu/1") == Entries(count)
        await bus.publish(Booked("no stream"))
        await bus.drain()
        assert "no stream to pick the document by" in (await model_status(bus)).error


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


@dataclass
class Tagged(Event):
    item: str
    label: str | None = None
    price: Decimal = Decimal(0)
    colour: Colour = Colour.RED
    day: date | None = None


class Item(View, BaseModel, extra="forbid"):
    label: str | None = "none"
    price: Decimal = Decimal(0)
    colour: Colour = Colour.RED
    day: date | None = None

    @applies(by="item")
    def tagged(self, event: Tagged):
        assert self.id == event.item
        self.label, self.price, self.colour, self.day = event.label, event.price, event.colour, event.day


async def test_find_filters_and_pages_alike_on_every_store(url):
    awkward = '50% "it\'s" \\ \0 é'
    async with app_with(Item).run(url) as bus:
        await bus.send_all(
            [
                Tagged("b", awkward, Decimal("1.50")),
                Tagged("B", "lamp", Decimal("1.5"), Colour.BLUE),
                Tagged("é'\"", "lamp shade", day=date(2030, 1, 31)),
                Tagged("a"),
                *(Tagged(f"z{n:04}", "filler", Decimal(n + 2)) for n in range(1500)),
            ]
        )
        await bus.drain()

        async def ids(**options):
            return [each.id for each in await bus.views.find(Item, **options)]

        assert await ids(limit=3) == ["B", "a", "b"]
        assert await ids(cursor="z1498") == ["z1499", "é'\""]
        assert len(await ids()) == 100
        assert len(await ids(limit=10**30)) == 1504
        assert await ids(where={"label": "lamp"}) == ["B"]
        assert await ids(where={"label": awkward}) == ["b"]
        assert await ids(where={"label": None}) == ["a"]
        assert await ids(where={"price": Decimal("1.500")}) == ["B", "b"]
        assert await ids(where={"price": Decimal("1.5"), "colour": Colour.RED}) == ["b"]
        assert await ids(where={"price": 1500}) == ["z1498"]
        assert await ids(where={"price": "1.500"}) == ["B", "b"]
        assert await ids(where={"colour": "blue"}) == ["B"]
        for wrong in (
            {"label": 5},
            {"label": ["lamp"]},
            {"price": "a lot"},
            {"price": None},
            {"colour": "mauve"},
            {"day": "31 January"},
            {"day": datetime(2030, 1, 31)},
        ):
            with pytest.raises(InvalidMessage, match=rf"Item\.{next(iter(wrong))}, so nothing could match"):
                await ids(where=wrong)
        assert (
            await ids(where={"day": "2030-01-31"}) == await ids(where={"day": date(2030, 1, 31)}) == ["é'\""]
        )
        assert await ids(where={"label": "filler"}, cursor="z0007", limit=2) == ["z0008", "z0009"]
        assert (await bus.views.get(Item, "b")).model_dump()["label"] == awkward


async def test_bad_queries_name_their_cause(sqlite_url):
    async with app_with(Balance).connect(sqlite_url) as bus:
        with pytest.raises(InvalidMessage, match="Did you mean 'total'"):
            await bus.views.find(Balance, where={"totl": 1})
        with pytest.raises(InvalidMessage, match=r"the str '2' for Balance\.count.* its type, int"):
            await bus.views.find(Balance, where={"count": "2"})
        with pytest.raises(InvalidMessage, match="limit must be"):
            await bus.views.find(Balance, limit=0)
        with pytest.raises(InvalidMessage, match="id must be a str"):
            await bus.views.get(Balance, 7)
        with pytest.raises(ConfigurationError, match="subclass of View"):
            await bus.views.get(Booked, "a")
        with pytest.raises(NotFound, match=r"no view 'Item'. Put @app.view"):
            await bus.views.find(Item)


async def test_batches_are_bounded_in_bytes_and_keep_order_across_names(url, monkeypatch):
    @dataclass
    class Order(View):
        seen: list[str] = field(default_factory=list)

        @applies(by=lambda event: 1)
        def any(self, event: Booked | Closed):
            self.seen.append(event.account[:3])

    sizes, read = [], follower.read_entries

    async def measured(*arguments):
        entries, is_last = await read(*arguments)
        sizes.append((len(entries), sum(len(entry[4]) for entry in entries)))
        return entries, is_last

    monkeypatch.setattr(log, "BATCH_BYTES", 1000)
    monkeypatch.setattr(follower, "read_entries", measured)
    events = [(Closed if n % 5 else Booked)(f"{n:03}" * (500 if n == 30 else 20)) for n in range(60)]
    async with app_with(Order).connect(url) as bus:
        await bus.send_all([each for event in events for each in (event, Tagged("other"))])
        await bus.drain()
        assert (await bus.views.get(Order, "1")).seen == [f"{n:03}" for n in range(60)]
    assert all(count == 1 or size <= 1000 for count, size in sizes)
    assert sum(count for count, _ in sizes) == 60


async def test_mistakes_are_reported_together(sqlite_url):
    @dataclass
    class Empty(View):
        pass

    @dataclass
    class Required(View):
        count: int

        @applies(by="acount")
        def booked(self, event: Booked): ...

    @dataclass(frozen=True)
    class Frozen(View):
        count: int = 0

        @applies(by=5)
        def booked(self, event: Booked): ...

    @dataclass
    class Hiding(View):
        id: str = ""

    class Plain(View):
        pass

    with pytest.raises(ConfigurationError) as raised:
        async with app_with(Empty, Required, Frozen, Hiding, Plain, Balance, Balance).connect(sqlite_url):
            pass
    for text in (
        "Empty applies no event",
        "Did you mean 'account'",
        "every field of Required a default",
        "Frozen is frozen",
        "`by` of Frozen.booked",
        "hides View.id",
        "Plain is neither a dataclass",
        "2 parts of the app are called 'Balance'",
    ):
        assert text in str(raised.value)
    with pytest.raises(ConfigurationError, match="subclass of View"):
        app_with(Booked)
    with pytest.raises(ConfigurationError, match="by keyword"):
        applies("account")


async def test_a_forgotten_applies_is_refused(url):
    @dataclass
    class Forgetful(View):
        count: int = 0

        @applies(by="account")
        def booked(self, event: Booked) -> None:
            self.count += 1

        def erased(self, event: Closed) -> None:
            self.delete()

    with pytest.raises(ConfigurationError, match=r"Forgetful\.erased takes Closed.*Mark it with @applies"):
        async with app_with(Forgetful).connect(url):
            pass
