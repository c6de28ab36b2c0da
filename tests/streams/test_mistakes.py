import threading
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import pytest
from pydantic import BaseModel

from postroom import (
    Aggregate,
    App,
    Command,
    ConfigurationError,
    Context,
    Event,
    Failed,
    Retry,
    applies,
    open_store,
)


async def test_no_field_of_a_dataclass_or_a_model_may_hide_a_member_of_aggregate(folder_url):
    @dataclass
    class Lamp(Aggregate):
        emit: bool = False

    with pytest.warns(UserWarning, match="shadows"):

        class Release(BaseModel, Aggregate):
            version: int = 0

    async with open_store(folder_url) as store:
        for kind, name in (Lamp, "emit"), (Release, "version"):
            with pytest.raises(ConfigurationError, match=f"hides Aggregate.{name}"):
                await store.load(kind, "a")


@dataclass
class Spent(Event):
    amount: int


@dataclass
class Spend(Command):
    how: str


@dataclass
class Budget(Aggregate):
    left: int = 0
    _doubled: int | None = None

    def silently(self) -> None:
        self.left -= 1

    def before_emitting(self) -> None:
        self.left -= 1
        self.emit(Spent(1))

    def after_emitting(self) -> None:
        self.emit(Spent(1))
        self.left -= 1

    @applies
    def spent(self, event: Spent) -> None:
        self.left -= event.amount


@pytest.mark.parametrize("how", ["silently", "before_emitting", "after_emitting"])
async def test_a_field_that_is_set_without_an_event_saves_nothing(sqlite_url, how):
    app, error = App("shop"), "Budget.left was changed outside an @applies method.* Emit an event"

    @app.handler(retry=Retry(attempts=1))
    async def spend(command: Spend, ctx: Context) -> None:
        getattr(await ctx.load(Budget, "b"), command.how)()

    async with app.run(sqlite_url) as bus:
        with pytest.raises(Failed, match=error):
            await bus.call(Spend(how))
        with pytest.raises(ConfigurationError, match=error):
            await bus.streams.update(Budget, "b", getattr(Budget, how))
        assert await bus.streams.history(Budget, "b") == []


async def test_a_cache_an_equal_value_and_pushed_history_are_not_changes(folder_url):
    @dataclass
    class Fragile(Budget):
        @applies
        def spent(self, event: Spent) -> None:
            self.left -= 1000
            self.left //= event.amount

    async with open_store(folder_url) as store:
        async with store.edit(Fragile, "b") as budget:
            with pytest.raises(ZeroDivisionError):
                budget.emit(Spent(0))
            budget.emit(Spent(1))
            budget._doubled, budget.left = 2 * budget.left, int(str(budget.left))
            budget.emit(Spent(2))
            budget.on_next(Spent(3))
        assert [each.event for each in await store.history(Fragile, "b")] == [Spent(1), Spent(2)]


async def test_a_forgotten_applies_is_refused_and_helpers_make_no_noise(folder_url, caplog):
    @dataclass
    class Forgetful(Aggregate):
        left: int = 0

        def spent(self, event: Spent) -> None:
            self.left -= event.amount

    @dataclass
    class Helped(Aggregate):
        left: int = 0

        def spend(self, amount: int) -> None:
            self.save(Spent(amount))

        def save(self, event: Spent) -> None:
            self.emit(event)

    async with open_store(folder_url) as store:
        await store.update(Helped, "b", lambda helped: helped.spend(1))
        assert (await store.load(Helped, "b")).version == 1
        with pytest.raises(ConfigurationError, match=r"Forgetful.spent takes Spent.* @applies"):
            await store.update(Forgetful, "b", lambda forgetful: forgetful.emit(Spent(1)))
    assert caplog.messages == []


@dataclass
class Item:
    sku: str
    tags: set[str] = field(default_factory=set, compare=False)


@dataclass
class Packed(Event):
    item: Item


@dataclass
class Crate(Aggregate, snapshot_every=1):
    items: list[Item] = field(default_factory=list)
    counts: dict[str, list[int]] = field(default_factory=dict)
    _skus: list[str] = field(default_factory=list)

    @applies
    def packed(self, event: Packed) -> None:
        self.items.append(event.item)
        self.counts.setdefault(event.item.sku, []).append(self.version)
        self._skus.append(event.item.sku)


IN_PLACE = {
    r"items ": lambda crate: crate.items.append(Item("x")),
    r"items\[0\].tags ": lambda crate: crate.items[0].tags.add("x"),
    r"counts.a ": lambda crate: (crate.counts["a"].clear(), crate.emit(Packed(Item("b")))),
    r"counts ": lambda crate: (crate.emit(Packed(Item("b"))), crate.counts.pop("a")),
    r"items\[1\].sku ": lambda crate: (crate.emit(Packed(item := Item("b"))), setattr(item, "sku", "c")),
    r"_skus .*compare=False": lambda crate: crate._skus.pop(),
}


async def test_a_change_in_place_saves_nothing_and_reaches_no_snapshot(url):
    app = App("shop")

    @app.handler(retry=Retry(attempts=1))
    async def spend(command: Spend, ctx: Context) -> None:
        IN_PLACE[command.how](await ctx.load(Crate, "c"))

    async with app.run(url) as bus:
        await bus.streams.update(Crate, "c", lambda crate: crate.emit(Packed(Item("a"))))
        for place, change in IN_PLACE.items():
            with pytest.raises(Failed, match=f"Crate.{place}"):
                await bus.call(Spend(place))
            with pytest.raises(ConfigurationError, match=f"Crate.{place}"):
                await bus.streams.update(Crate, "c", change)
        crate = await bus.streams.load(Crate, "c")
    assert (crate, crate.items[0].tags) == (Crate([Item("a")], {"a": [0]}, ["a"]), set())


@pytest.mark.parametrize("field_name", ["listed", "named"])
async def test_a_change_to_one_of_many_plain_records_is_found(folder_url, field_name):
    @dataclass
    class Book(Aggregate):
        listed: list[Spent] = field(default_factory=lambda: [Spent(0), Spent(1)])
        named: dict[int, Spent] = field(default_factory=lambda: {0: Spent(0), 1: Spent(1)})

    async with open_store(folder_url) as store:
        await store.update(Book, "b", lambda book: None)
        with pytest.raises(ConfigurationError, match=rf"Book.{field_name}\[1\].amount was changed"):
            await store.update(Book, "b", lambda book: setattr(getattr(book, field_name)[1], "amount", 2))


async def test_a_model_is_guarded_too(folder_url):
    class Purse(BaseModel, Aggregate):
        amounts: list[int] = []

        @applies
        def spent(self, event: Spent) -> None:
            self.amounts.append(event.amount)

    async with open_store(folder_url) as store:
        await store.update(Purse, "p", lambda purse: purse.emit(Spent(1)))
        with pytest.raises(ConfigurationError, match=r"Purse.amounts was changed"):
            await store.update(Purse, "p", lambda purse: purse.amounts.append(2))
        assert (await store.load(Purse, "p")).amounts == [1]


async def test_unusual_state_that_only_events_change_is_accepted(folder_url):
    @dataclass
    class Odd(Aggregate):
        counts: dict[int, int] = field(default_factory=lambda: defaultdict(int))
        ratios: list[float] = field(default_factory=list)
        same: list[float] | None = None
        _memo: dict[int, int] = field(default_factory=dict, compare=False)

        def __post_init__(self):
            self.lock, self.same = threading.Lock(), self.ratios
            self.methods = {Spent: self.spent}

        @cached_property
        def first(self):
            return self.ratios[0]

        @applies
        def spent(self, event: Spent) -> None:
            with self.lock:
                self.counts[event.amount] += 1
                self.ratios.append(float("nan"))

    async with open_store(folder_url) as store:
        for _ in range(2):
            async with store.edit(Odd, "o") as odd:
                odd.emit(Spent(1))
                odd._memo[odd.counts[2]] = odd.first
        assert (await store.load(Odd, "o")).counts == {1: 2}


@pytest.mark.parametrize("name", ["spent", "_on_spent"])
async def test_an_event_whose_method_lacks_its_mark_is_neither_saved_nor_loaded(url, name):
    def method(self, event: Spent) -> None:
        self.left -= event.amount

    app, error = App("shop"), f"Forgetful.{name} takes Spent but is not marked.* @applies"
    base = type("Base", (Aggregate,), {name: method})
    forgetful = dataclass(type("Forgetful", (base,), {}, name="Budget"))

    @app.handler(retry=Retry(attempts=1))
    async def spend(command: Spend, ctx: Context) -> None:
        (await ctx.load(forgetful, "b")).emit(Spent(1))

    async with app.run(url) as bus:
        with pytest.raises(Failed, match=error):
            await bus.call(Spend(""))
        with pytest.raises(ConfigurationError, match=error):
            await bus.streams.update(forgetful, "b", lambda each: each.emit(Spent(1)))
        assert await bus.streams.history(Budget, "b") == []
        await bus.streams.update(Budget, "b", lambda budget: budget.emit(Spent(1)))
        with pytest.raises(ConfigurationError, match=error):
            await bus.streams.load(forgetful, "b")


async def test_an_event_may_be_ignored_though_helpers_take_it(folder_url):
    @dataclass
    class Ignoring(Aggregate):
        def record(self, event: Spent) -> None:
            self._check(event)
            self._save(event)

        def _check(self, event: Spent) -> None: ...

        def _save(self, event: Spent) -> None:
            self.emit(event)

    async with open_store(folder_url) as store:
        await store.update(Ignoring, "i", lambda each: each.record(Spent(1)))
        assert (await store.load(Ignoring, "i")).version == 1


async def test_a_mark_is_missed_though_the_method_names_a_namesake_of_one_that_emits(folder_url):
    @dataclass
    class Amounts(Aggregate):
        seen: set[int] = field(default_factory=set)

        def add(self, amount: int) -> None:
            self.emit(Spent(amount))

        def added(self, event: Spent) -> None:
            self.seen.add(event.amount)

    async with open_store(folder_url) as store:
        with pytest.raises(ConfigurationError, match=r"Amounts.added takes Spent but is not marked"):
            await store.update(Amounts, "a", lambda each: each.add(1))


async def test_a_method_for_a_base_class_hides_no_missing_mark(folder_url):
    @dataclass
    class Counting(Aggregate):
        events: int = 0

        @applies
        def count(self, event: Event) -> None:
            self.events += 1

        def is_empty(self, event: Packed) -> bool:
            return not event.item.sku

        def spent(self, event: Spent) -> None:
            self.events += 10

    @dataclass
    class Delegating(Counting):
        @applies
        def count(self, event: Event) -> None:
            super().spent(event)

    async with open_store(folder_url) as store:
        await store.update(Counting, "c", lambda each: each.emit(Packed(Item("a"))))
        await store.update(Delegating, "d", lambda each: each.emit(Spent(1)))
        with pytest.raises(ConfigurationError, match=r"Counting.spent takes Spent but is not marked"):
            await store.update(Counting, "c", lambda each: each.emit(Spent(1)))


async def test_a_public_attribute_that_is_no_field_is_guarded_too(folder_url):
    @dataclass
    class Till(Aggregate):
        def __post_init__(self):
            self.amounts = []

        @applies
        def spent(self, event: Spent) -> None:
            self.amounts.append(event.amount)

    async with open_store(folder_url) as store:
        await store.update(Till, "t", lambda till: (till.emit(Spent(1)), setattr(till, "_note", "x")))
        with pytest.raises(ConfigurationError, match=r"Till.amounts was changed"):
            await store.update(Till, "t", lambda till: till.amounts.append(2))
        with pytest.raises(ConfigurationError, match=r"Till.amonts was changed.* call it _amonts"):
            await store.update(Till, "t", lambda till: setattr(till, "amonts", [2]))
        assert (await store.load(Till, "t")).amounts == [1]


async def test_two_aggregates_share_streams_only_if_one_asks_for_the_name(url):
    def budget(**keywords):
        return dataclass(type("Budget", (Budget,), {"__module__": "marketing"}, **keywords))

    async with App("shop").connect(url) as bus:
        await bus.streams.update(Budget, "b", lambda each: each.emit(Spent(1)))
        with pytest.raises(ConfigurationError, match=r"marketing.Budget is stored as 'Budget'.* on purpose"):
            await bus.streams.load(budget(), "b")
        assert (await bus.streams.load(budget(name="Budget"), "b")).left == -1
