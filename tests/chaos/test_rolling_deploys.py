"""An old worker must not let later messages overtake one that only a new worker knows."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from postroom import App, Command
from postroom.storage import queue as workers
from postroom.storage.opening import open_database
from postroom.storage.rows import WorkerCapability, WorkerProfile


@dataclass
class Known(Command):
    pass


@dataclass
class Changed(Command):
    pass


@dataclass
class ChangedAgain(Command, name="Changed", version=2):
    @classmethod
    def upcast(cls, data, version):
        return data


@dataclass
class Added(Command):
    pass


ABILITIES = {
    ChangedAgain: WorkerCapability("Changed", "", 2, True),
    Added: WorkerCapability("Added", "", 1, True),
}
either_change = pytest.mark.parametrize("newer", list(ABILITIES))


def release(ran, *kinds):
    app = App("bank")
    for kind in kinds:

        async def handle(command):
            ran.append(type(command))

        handle.__annotations__["command"] = kind
        app.handler(name=kind.__name__.removesuffix("Again"), keys=["one"])(handle)
    return app


@asynccontextmanager
async def deploy(url, newer, ran, slow_app="bank"):
    """An old worker that has run up to a newer message, beside one that knows it and has yet to tick."""
    old, new = release(ran, Known, Changed), release(ran, Known, ChangedAgain, Added)
    async with new.run(url):
        pass
    async with open_database(url) as database:
        await workers.register(database, "slow", WorkerProfile(slow_app, 1, 600, [ABILITIES[newer]]))
        async with new.connect(url) as bus:
            first, _, last = await bus.send_all([Known(), newer(), Known()])
        async with old.run(url) as bus:
            await bus.wait(first)
            yield bus, last, new, database


@either_change
async def test_keys_keep_their_order_while_a_worker_knows_the_message(url, newer):
    ran = []
    async with deploy(url, newer, ran) as (bus, last, new, _):
        with pytest.raises(TimeoutError):
            await bus.wait(last, timeout=0.5)
        async with new.run(url):
            await bus.wait(last)
    assert ran == [Known, newer, Known]


@either_change
async def test_an_old_worker_that_starts_later_waits_too(url, newer):
    ran = []
    async with deploy(url, newer, ran) as (bus, last, new, _), release(ran, Known, Changed).run(url):
        with pytest.raises(TimeoutError):
            await bus.wait(last, timeout=0.5)
        async with new.run(url):
            await bus.wait(last)
    assert ran == [Known, newer, Known]


@either_change
async def test_the_old_worker_goes_on_once_no_worker_knows_it(url, newer):
    ran = []
    async with deploy(url, newer, ran) as (bus, last, _, database):
        await workers.retire(database, "slow")
        await bus.wait(last)
    assert ran == [Known, Known]


async def test_a_worker_does_not_wait_for_another_apps(url):
    ran = []
    async with deploy(url, Added, ran, slow_app="other") as (bus, last, _, _):
        await bus.wait(last)
    assert ran == [Known, Known]
