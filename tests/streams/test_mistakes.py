from dataclasses import dataclass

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


async def test_a_forgotten_applies_is_warned_of_and_helpers_are_not(folder_url, caplog):
    @dataclass
    class Forgetful(Aggregate):
        left: int = 0

        def spent(self, event: Spent) -> None:
            self.left -= event.amount

    @dataclass
    class Helped(Aggregate):
        left: int = 0

        def spend(self, amount: int) -> None:
            self._save(Spent(amount))

        def _save(self, event: Spent) -> None:
            self.emit(event)

    async with open_store(folder_url) as store:
        await store.load(Forgetful, "b")
        await store.update(Helped, "b", lambda helped: helped.spend(1))
        assert (await store.load(Helped, "b")).version == 1
    [warning] = caplog.messages
    assert "Forgetful.spent takes Spent" in warning and "Mark it with @applies" in warning
