"""A stored snapshot outlives a release of the app only if replay would give the same state."""

import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from types import ModuleType

import pytest

from postroom import Aggregate, open_store
from tests.support.streams import Written, write

SOURCE = """
from dataclasses import dataclass, field
from postroom import Aggregate, Event, applies

RATE = 1
replayed = 0

def rounded(amount):
    return amount

@dataclass
class Moved(Event, name="releases.Moved"):
    amount: int

@dataclass
class Paid(Moved, name="releases.Paid", version=1):
    tip = 0

    @classmethod
    def upcast(cls, data, version):
        return {"amount": data["amount"] * 100}

@dataclass
class Fined(Event, name="releases.Fined", version=1):
    points: int

    @classmethod
    def upcast(cls, data, version):
        return {"points": data["points"] * 10}

@dataclass
class Purse(Aggregate, snapshot_every=1):
    totals: list[int] = field(default_factory=lambda: [0])

    @applies
    def moved(self, event: Moved):
        self.totals[0] += rounded(event.amount * RATE) + event.tip

    def on_next(self, value):
        global replayed
        replayed += 1
        if type(value).__name__ in {"Fined", "Charged", "Taxed"}:
            self.totals[0] -= value.points
        super().on_next(value)
"""


@asynccontextmanager
async def release(url, source):
    module = sys.modules["purses"] = ModuleType("purses")
    try:
        exec(source, vars(module))
        async with open_store(url) as store:
            yield module, store
    finally:
        vars(sys.modules.pop("purses")).clear()


@pytest.fixture
async def saved(folder_url):
    """The second snapshot is built on the first, and has to answer for its events too."""
    for name, number in ("Paid", 5), ("Fined", 2):
        async with release(folder_url, SOURCE) as (module, store), store.edit(module.Purse, "p") as purse:
            purse.emit(getattr(module, name)(number))
    return folder_url


@pytest.mark.parametrize(
    ("old", "new", "total"),
    [
        ('Paid", version=1', 'Paid", version=2', 498),
        ('Fined", version=1', 'Fined", version=2', -15),
        ("class Paid(Moved,", "class Paid(Event,", -2),
        ("tip = 0", "tip: int = 1", 4),
        ("tip = 0", "tip = 2", 5),
        ("+= rounded", "-= rounded", -7),
        ("-= value.points", "+= value.points", 7),
        ("lambda: [0]", "lambda: [10]", 13),
        ("RATE = 1", "RATE = 2", 8),
        ("return amount", "return amount // 2", 0),
    ],
)
async def test_a_change_that_replay_would_show_discards_the_snapshot(saved, old, new, total):
    async with release(saved, SOURCE.replace(old, new)) as (module, store):
        assert (await store.load(module.Purse, "p")).totals == [total]


def load_elsewhere(url, source):
    """In a process of its own, which has no class of an earlier release."""
    main = f"""
import asyncio, postroom

async def main():
    async with postroom.open_store({url!r}) as store:
        print((await store.load(Purse, "p")).totals, replayed)

asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", source + main], capture_output=True, text=True)
    return done.stdout + done.stderr


def test_it_is_used_though_the_code_has_moved_and_other_events_exist(saved):
    source = f"\n\n{SOURCE}\n@dataclass\nclass Refunded(Moved):\n    pass\n"
    assert load_elsewhere(saved, source) == "[3] 0\n"


def test_it_does_not_hide_that_an_events_class_is_gone(saved):
    assert "no event class has that name" in load_elsewhere(saved, SOURCE.replace("releases.Fined", "Other"))


async def test_an_on_next_that_does_not_call_its_base_still_counts(folder_url):
    @dataclass
    class Alone(Aggregate, snapshot_every=3):
        seen: tuple[int, ...] = ()

        def on_next(self, value: Written) -> None:
            self.seen += (self.version,)

    async with open_store(folder_url) as store:
        await write(store, *"abc", kind=Alone)
    async with open_store(folder_url) as store:
        async with store.edit(Alone, "n") as alone:
            alone.emit(Written("d"))
        for each in alone, await store.load(Alone, "n"):
            assert (each.version, each.seen) == (4, (0, 1, 2, 3))


HELPERS = """
import collections, enum, functools, re, types
from django.conf import LazySettings
from fractions import Fraction

FLAT, RATES, SHARE, PATTERN, memo = 1, {"a": [1]}, Fraction(1, 1), re.compile("x"), {}

class Tariff:
    base = 1

    def __init__(self, extra):
        self.extra = extra

    @staticmethod
    def fixed():
        return 1 + 0

    def price(self):
        return self.base * self.extra

tariff = Tariff(extra=1)

def inner(n=1):
    return n

@functools.cache
def fee():
    memo["fee"] = inner()
    return memo["fee"]

def late():
    return 1 * 1

scaled = functools.partial(lambda by: by, by=1)

class Money:
    def __init__(self, cents):
        self.cents = cents

    def add(self, cents):
        return self.cents + cents

    padded = functools.partialmethod(add, 0 + 0)

    @functools.singledispatchmethod
    def per(self, unit): ...

    @per.register
    def _(self, unit: int):
        return 3 - 2

    @per.register
    def _(self, unit: str): ...

class Tier(enum.Enum):
    GOLD = {"times": 1}

def remembering():
    RATES = {}
    def remember():
        RATES["last"] = 0
    return remember

TIP, LONG, remember = Money(cents=1), re.compile("y" * 300 + "z"), remembering()
RULES = types.SimpleNamespace(queued=collections.deque([lambda: 4 - 3]))
BY_LAND = collections.defaultdict(lambda: 5 - 4)
settings = LazySettings()
settings.configure(VAT=1)

def others():
    remember()
    money = TIP.add(0) * Money(1).padded() * TIP.per(0) * Tier.GOLD.value["times"] * settings.VAT
    return money * (len(LONG.pattern) - 300) * RULES.queued[0]() * BY_LAND.default_factory()
"""
METER = """
from dataclasses import dataclass
import tariffs
from tariffs import RATES, Tariff, fee, scaled, tariff
from postroom import Aggregate, applies
from tests.support.streams import Written

replayed = []

@dataclass
class Meter(Aggregate, snapshot_every=1):
    FLAT: int = 0

    @applies
    def written(self, event: Written):
        from tariffs import late

        replayed.append(event)
        self.FLAT = tariffs.FLAT * RATES["a"][0] * int(tariffs.SHARE) * len(tariffs.PATTERN.pattern)
        self.FLAT *= fee() * Tariff.fixed() * tariff.price() * late() * scaled() * tariffs.others()
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("memo = 1,", "memo = 2,"),
        ("[1]", "[2]"),
        ("Fraction(1,", "Fraction(2,"),
        ('compile("x")', 'compile("xx")'),
        ("base = 1", "base = 2"),
        ("1 + 0", "1 + 1"),
        ("base * self", "base + self"),
        ("extra=1", "extra=2"),
        ("n=1", "n=2"),
        ("1 * 1", "1 * 2"),
        ("by=1", "by=2"),
        ("cents=1", "cents=2"),
        ("0 + 0", "0 + 1"),
        ("3 - 2", "3 - 1"),
        ('"times": 1', '"times": 2'),
        ('"z"', '"zz"'),
        ("4 - 3", "4 - 2"),
        ("5 - 4", "5 - 3"),
        ("VAT=1", "VAT=2"),
    ],
)
async def test_a_change_in_another_module_discards_the_snapshot(folder_url, monkeypatch, old, new):
    async def load(helpers):
        monkeypatch.setitem(sys.modules, "tariffs", ModuleType("tariffs"))
        exec(helpers, vars(sys.modules["tariffs"]))
        async with release(folder_url, METER) as (module, store):
            if not (meter := await store.load(module.Meter, "n")).version:
                await write(store, "x", kind=module.Meter)
            return meter.FLAT, len(module.replayed)

    await load(HELPERS)
    assert await load(HELPERS + "\ndef unused(): ...") == (1, 0)
    assert await load(HELPERS.replace(old, new)) == (2, 1)
