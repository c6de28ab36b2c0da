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
