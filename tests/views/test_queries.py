"""Queries give what Python gives, on both stores, with and without an index."""

import operator
import random
from dataclasses import dataclass, field, make_dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from itertools import product
from typing import Literal
from urllib.parse import quote, urlsplit
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import pytest
from pydantic import AwareDatetime, BaseModel, PositiveInt

from postroom import ConfigurationError, Event, InvalidMessage, NotFound, View, applies
from postroom.views import search
from postroom.views.sort_keys import inverted, sort_key
from tests.support.apps.ledger import app_with
from tests.support.bus import sql


class Size(IntEnum):
    LARGE = 10
    SMALL = 9
    NONE = -1


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


def zone(minutes):
    return timezone(timedelta(minutes=minutes))


TEXTS = ["", "\0", "a", "a\0", "a b", "ab", "B", "é", "e\u0301", "ß", "Я", "中", "\uffff", "😀", "\U0010ffff"]
TEXTS += ["%", "_", "a%", "'; DROP TABLE x --", '"\\', ":id {served}", "x" * 800, "x" * 800 + "y"]
DECIMALS = ["0", "-0.00", "1.5", "1.50", "1.05", "10", "1E+1", "9.99", "-1.5", "-1.55", "1E+400", "-1E-400"]
DECIMALS += ["0.1", "0.10000000000000000000000000000000000001", "1E+127", "1E+128", "1E-127", "1E-128"]
NOON = datetime(2030, 6, 1, 12, tzinfo=UTC)
# Each field's type and the values that it takes.
FIELDS = {
    "status": (str, ["new", "paid", "sent"]),
    "text": (str | None, [None, *TEXTS]),
    "whole": (int | None, [None, 0, 1, -1, 9, 10, 100, -10, 2**53, 2**53 + 1, 2**63, -(2**64), 10**200]),
    "real": (float, [0.0, -0.0, 0.1, 0.1 + 0.2, 0.3, -2.5, 1e308, 5e-324, -1e-7, 2.0**53]),
    "total": (Decimal | None, [None, *map(Decimal, DECIMALS)]),
    "day": (date | None, [None, date.min, date(999, 1, 1), date(2030, 1, 31), date.max]),
    "at": (
        datetime,
        [
            *(NOON.astimezone(zone(minutes)) for minutes in (0, 345, -720)),
            *(NOON.replace(tzinfo=zone(minutes)) for minutes in (60, -60)),
            NOON + timedelta(microseconds=1),
            datetime.min.replace(tzinfo=zone(600)),
            datetime.max.replace(tzinfo=zone(-600)),
        ],
    ),
    "local": (datetime, [datetime.min, datetime(2030, 1, 1), datetime(2030, 1, 1, 0, 0, 0, 5)]),
    "clock": (time, [time(1, tzinfo=zone(120)), time(0, tzinfo=UTC), time(2, tzinfo=zone(120))]),
    "span": (timedelta, [timedelta(0), timedelta(days=-1), timedelta(days=10), timedelta(seconds=0.5)]),
    "size": (Size, list(Size)),
    "colour": (Colour | None, [None, *Colour]),
    "uuid": (UUID, [UUID(int=n) for n in (0, 10, 2**127, 2**128 - 1)]),
    "raw": (bytes, [b"", b"\0", b"\0\0", b"\xff", b"a"]),
    "flag": (bool, [False, True]),
}
COLUMNS = [(name, kind, field(default=values[0])) for name, (kind, values) in FIELDS.items()]
INDEXES = [*FIELDS, "-id", ("status", "total"), ("status", "-text"), ("flag", "size", "-at")]
Values = make_dataclass("Values", COLUMNS)
HAS_ICU = """SELECT 1 FROM pg_collation
    WHERE collprovider = 'i' AND current_setting('server_version_num')::integer >= 150000 LIMIT 1"""
COMPARISONS = {name: getattr(operator, name.replace("te", "e")) for name in ("gt", "gte", "lt", "lte")}


@dataclass
class Stored(Event):
    key: str
    values: Values | None


class Storing(View):
    @applies(by="key")
    def stored(self, event: Stored):
        if event.values is None:
            self.delete()
        else:
            vars(self).update(vars(event.values))


@dataclass
class Plain(Storing, Values): ...


@dataclass
class Indexed(Storing, Values, indexes=INDEXES): ...


def comparable(value):
    return value.value if isinstance(value, Enum) else value


def holds(values, key, given):
    name, _, test = key.partition("__")
    held = getattr(values, name)
    if test in COMPARISONS:
        return held is not None and COMPARISONS[test](comparable(held), comparable(given))
    if test == "startswith":
        return held is not None and held.startswith(given)
    return held in given if test == "in" else (held == given) == (test != "ne")


def expected(documents, where, order_by):
    ids = sorted(
        id for id, values in documents.items() if all(holds(values, *each) for each in where.items())
    )
    for each in reversed(order_by):
        name = each.lstrip("-")
        held = {id: id if name == "id" else comparable(getattr(documents[id], name)) for id in ids}
        ids.sort(key=lambda id: (held[id] is not None, held[id]), reverse=each != name)
    return ids


def random_query(rng):
    """Half are about the fields of an index with several."""
    names = (
        rng.choice(INDEXES[-3:]) if rng.random() < 0.5 else rng.sample(list(FIELDS), rng.choice([1, 1, 2]))
    )
    names, where = [name.lstrip("-") for name in names], {}
    for name in names:
        values = FIELDS[name][1]
        tests = ["", "", "in", "in", "ne", *COMPARISONS, *["startswith"] * 2 * (name in ("text", "status"))]
        for test in rng.sample(tests, rng.choice([0, 1, 1, 1, 2])):
            given = rng.choice([each for each in values if each is not None or test in ("", "ne")])
            if test == "in":
                given = rng.choices(values, k=rng.randrange(6))
            where[f"{name}__{test}" if test else name] = given[:1] if test == "startswith" else given
    sorting = rng.choice([[], names, names, names[1:], names[-1:], names[::-1], [*names[:1], "id"]])
    return where, [rng.choice(["", "-"]) + name for name in sorting]


async def paged(views, kind, where, order_by, limit):
    ids, cursor = [], None
    while True:
        page = await views.find(kind, where=where, order_by=order_by, cursor=cursor, limit=limit)
        ids += [each.id for each in page]
        assert len(page) <= limit and len(set(ids)) == len(ids)
        if len(page) < limit:
            return ids
        cursor = views.cursor(page[-1], order_by)
        assert quote(cursor, safe="") == cursor and len(cursor) < 2000


@pytest.fixture
def _short_reads(monkeypatch):
    monkeypatch.setattr(search, "_PAGE", 16)


@pytest.mark.usefixtures("_short_reads")
@pytest.mark.parametrize("queries", [30, pytest.param(120, marks=pytest.mark.long)])
async def test_queries_agree_with_python(url, queries):
    await compare_with_python(url, queries)


@pytest.mark.long
@pytest.mark.usefixtures("_short_reads")
async def test_queries_agree_with_python_under_a_linguistic_collation(postgres_url):
    name = f"linguistic_{uuid4().hex}"
    if not sql(postgres_url, HAS_ICU):
        pytest.skip("this PostgreSQL cannot give a database an ICU locale")
    sql(postgres_url, f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-u-kn'")
    try:
        url = urlsplit(postgres_url)._replace(path=name).geturl()
        assert sql(url, "SELECT 'a' < 'B', '9' < '10'") == [(True, True)]
        await compare_with_python(url, 25)
    finally:
        sql(postgres_url, f"DROP DATABASE {name} WITH (FORCE)")


async def compare_with_python(url, queries):
    rng, documents = random.Random(f"{queries} {url[:6]}"), {}
    ids = [f"{text}{n}" for text in ("a", "B", "é", "😀", "\uffff", "'") for n in range(8)]
    async with app_with(Plain, Indexed).run(url) as bus:
        for _ in range(2):
            events = [
                Stored(id, Values(*(rng.choice(values) for _, values in FIELDS.values())) if n % 8 else None)
                for n, id in enumerate(rng.sample(ids, 40))
            ]
            await bus.send_all(events)
            await bus.drain()
            documents |= {each.key: each.values for each in events}
        documents = {id: values for id, values in documents.items() if values}
        for _ in range(queries):
            (where, order_by), limit = random_query(rng), rng.choice([3, 7, 20])
            wanted = expected(documents, where, order_by)
            for kind in Plain, Indexed:
                query = kind, where, order_by, limit
                assert await paged(bus.views, *query) == wanted, query
                assert await bus.views.count(kind, where=where) == len(wanted), query


def test_keys_sort_as_their_values_and_none_starts_another():
    groups = [[each for each in values if each is not None] for _, values in FIELDS.values()]
    numbers = [
        *FIELDS["whole"][1][1:],
        *FIELDS["real"][1],
        *map(Decimal, DECIMALS),
        float("inf"),
        -float("inf"),
    ]
    for values in (*groups, [*numbers, 10**5000]):
        for a, b in product(map(comparable, values), repeat=2):
            x, y = sort_key(a), sort_key(b)
            assert (x < y, x == y, inverted(x) > inverted(y)) == (a < b, a == b, a < b)
            assert x == y or not x.startswith(y)


@pytest.mark.parametrize("kind", [Plain, Indexed])
async def test_a_cursor_outlives_its_document_and_long_values(sqlite_url, kind):
    async with app_with(kind).run(sqlite_url) as bus:

        async def store(**texts):
            await bus.send_all(Stored(id, text and Values(text=text)) for id, text in texts.items())
            await bus.drain()

        async def after(id, order_by, **changes):
            cursor = bus.views.cursor(await bus.views.get(kind, id), order_by)
            await store(**changes)
            return [each.id for each in await bus.views.find(kind, order_by=order_by, cursor=cursor)]

        await store(a="1", b="2", c="2", d="3", e="x" * 400 + "1", f="x" * 400 + "2", g="y")
        assert await after("b", "text", b=None, early="0") == ["c", "d", "e", "f", "g"]
        assert await after("f", "-text") == ["e", "d", "c", "a", "early"]
        # Only the start of a long value is in the cursor. Without its document, none that starts so is lost.
        assert await after("e", "text", e=None) == ["f", "g"]


@dataclass
class Noted(Event):
    at: datetime


class Note(View, BaseModel, indexes=["at", ("stars", "-level")]):
    at: AwareDatetime | None = None
    stars: PositiveInt | None = 1
    level: Literal[1, 2] = 1
    price: float = 2.0**53
    tags: list[str] = []

    @applies(by=lambda event: event.at.minute + 1)
    def noted(self, event: Noted):
        self.at = event.at


async def test_values_may_be_any_that_python_compares_with_the_field(url):
    async with app_with(Note).run(url) as bus:
        await bus.send_all([Noted(NOON), Noted(NOON + timedelta(minutes=1))])
        await bus.drain()
        for where, count in [
            ({"at": NOON.astimezone(ZoneInfo("Asia/Kathmandu"))}, 1),
            ({"at__gt": "2030-06-01T14:00:00+02:00"}, 1),
            ({"stars__gt": 0, "level__lt": 3}, 2),
            ({"price__lt": 2**53 + 1}, 2),
            ({"stars__in": range(2_000)}, 2),
            ({"tags__in": [[], ["a"]]}, 2),
            ({"tags__ne": []}, 0),
            ({}, 2),
        ]:
            assert await bus.views.count(Note, where=where) == count, where
        with pytest.raises(InvalidMessage, match=r"Note\.at holds times with a time zone"):
            await bus.views.find(Note, where={"at__gt": datetime(2030, 1, 1)})


async def test_bad_queries_name_their_cause(sqlite_url):
    async with app_with(Plain, Note).run(sqlite_url) as bus:
        await bus.publish(Stored("a", Values()))
        await bus.drain()
        last = await bus.views.get(Plain, "a")
        cursor = bus.views.cursor(last, "-total")
        for kind, options, message in [
            (Plain, {"where": {"totl__gt": 1}}, "no field 'totl'. Did you mean 'total'"),
            (Plain, {"where": {"total__ge": 1}}, "no such operator.*__gte"),
            (Plain, {"where": {5: 1}}, "no field 5"),
            (Plain, {"where": {"whole__gt": "1"}}, r"the str '1' for Plain\.whole"),
            (Plain, {"where": {"whole__in": [1, "2"]}}, r"the str '2' for Plain\.whole"),
            (Plain, {"where": {"day__lt": NOON}}, r"the datetime .* for Plain\.day"),
            (Plain, {"where": {"text__in": "ab"}}, "takes a list of values"),
            (Plain, {"where": {"text__startswith": 1}}, r"the int 1 for Plain\.text"),
            (Plain, {"where": {"whole__startswith": "1"}}, "is for text"),
            (Plain, {"where": {"total__gt": None}}, "more or less than None"),
            (Plain, {"where": {"total": Decimal("sNaN")}}, "NaN"),
            (Plain, {"where": {"local__gt": NOON}}, "holds times without a time zone"),
            (Note, {"where": {"tags__gt": []}}, "has no order"),
            (Note, {"order_by": "tags"}, "has no order"),
            (Plain, {"order_by": "-totl"}, "Did you mean 'total'"),
            (Plain, {"order_by": ["total", "-total"]}, "twice"),
            (Plain, {"order_by": None}, "order_by must be"),
            (Plain, {"order_by": "total", "cursor": cursor}, "of another order"),
            (Plain, {"cursor": cursor}, "of another order"),
            (Indexed, {"order_by": "-total", "cursor": cursor}, "of another view"),
            (Plain, {"order_by": "-total", "cursor": "a"}, "not a cursor"),
            (Plain, {"order_by": "-total", "cursor": cursor[:-1]}, "not a cursor"),
        ]:
            with pytest.raises(InvalidMessage, match=message):
                await bus.views.find(kind, **options)
        with pytest.raises(InvalidMessage, match="a document that `find` returned"):
            bus.views.cursor(Plain(), "total")
        with pytest.raises(NotFound, match="no view 'Indexed'"):
            await bus.views.count(Indexed)


@pytest.mark.parametrize(
    ("indexes", "message"),
    [
        ("count", "must be a list"),
        (["cuont"], "Did you mean"),
        (["tags"], "no order"),
        ([()], "needs a field"),
    ],
)
async def test_a_bad_index_is_refused_on_connecting(sqlite_url, indexes, message):
    @dataclass(slots=True)
    class Bad(View, indexes=indexes):
        count: int = 0
        tags: tuple[str, ...] = ()

        @applies(by="at")
        def noted(self, event: Noted): ...

    with pytest.raises(ConfigurationError, match=message):
        async with app_with(Bad).connect(sqlite_url):
            pass
