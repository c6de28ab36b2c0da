"""An aggregate that was renamed without its former name does not load as empty."""

from dataclasses import dataclass
from uuid import uuid4

import pytest

from postroom import Aggregate, App, ConfigurationError, Event, applies, open_store
from tests.support.bus import sql


@dataclass
class Binned(Event):
    units: int


@dataclass
class Labelled(Event):
    pass


@dataclass
class Bin(Aggregate):
    units: int = 0

    @applies
    def binned(self, event: Binned) -> None:
        self.units += event.units


@dataclass
class Label(Aggregate):
    @applies
    def labelled(self, event: Labelled) -> None: ...


async def fill(url, kind, *events):
    async with open_store(url) as store:
        for id in "ab":
            async with store.edit(kind, id) as aggregate:
                for event in events:
                    aggregate.emit(event)


def rename(url, old, new):
    """Leaves the streams as a release would have whose class was called `new`."""
    sql(url, f"UPDATE postroom.messages SET stream = replace(stream, '{old}/', '{new}/')")


async def test_a_history_under_a_name_that_no_class_has_is_not_passed_over(url):
    await fill(url, Label, Labelled())
    await fill(url, Bin, Labelled(), Binned(5))
    old = f"Bin{uuid4().hex}"  # the class that takes it below may outlive the test
    rename(url, "Bin", old)

    async with App("shop").connect(url) as bus:
        with pytest.raises(ConfigurationError, match=rf"'{old}/b'.*class Bin\(Aggregate, name='{old}'\)"):
            await bus.streams.update(Bin, "b", lambda bin: bin.emit(Binned(1)))
        assert await bus.streams.history(Bin, "b") == []
        assert (await bus.streams.load(Bin, "new")).version == 0

    @dataclass
    class Kept(Bin, name=old): ...

    async with open_store(url) as store:
        assert (await store.load(Kept, "b")).units == 5
        assert (await store.load(Bin, "b")).version == 0  # the name is now another aggregate's


async def test_another_services_aggregate_may_have_the_same_ids(url):
    await fill(url, Label, Labelled())
    rename(url, "Label", "ForeignLabel")
    async with open_store(url) as store:
        assert (await store.load(Bin, "a")).version == 0
