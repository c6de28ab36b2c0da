"""Workers that die, freeze or take long with a transaction open."""

import asyncio
import signal
import threading

import pytest

from postroom import App
from tests.storage.drivers.deliveries.conftest import ending, on_postgres, only
from tests.support import eventually
from tests.support.apps.sql_shop import add, sql
from tests.support.bus import Job, outlast
from tests.support.fleet import exit_code


async def struck_worker(shop, spawn, folder, moment):
    shop.stock()
    async with shop.app.connect(shop.url) as bus:
        receipt = await bus.send(Job(7))
    process = spawn("-m", "tests.support.apps.sql_shop", shop.url, shop.style, 0.3, moment, cwd=folder)
    await eventually((folder / "struck").exists, timeout=60)
    return process, receipt


async def survives_a_kill(shop, spawn, folder, moment):
    process, receipt = await struck_worker(shop, spawn, folder, moment)
    assert await exit_code(process) == -signal.SIGKILL
    assert shop.items() == [7] * shop.noted() == ([7] if moment == "after COMMIT" else [])
    async with shop.app.run(shop.url, lease=0.5) as bus:
        assert (await ending(bus, receipt)).status == "done"
    assert (shop.items(), shop.noted()) == ([7], 1)


async def test_a_kill_between_the_write_and_the_commit_loses_and_doubles_nothing(shop, spawn, tmp_path):
    await survives_a_kill(shop, spawn, tmp_path, "before COMMIT")


@only("driver")
@pytest.mark.parametrize("moment", ["in the handler", "after COMMIT"])
async def test_nor_does_a_kill_before_or_after_that(shop, spawn, tmp_path, moment):
    await survives_a_kill(shop, spawn, tmp_path, moment)


@only("driver")
@on_postgres
async def test_a_worker_that_froze_with_the_deliverys_row_locked_lets_go(shop, spawn, tmp_path):
    _, receipt = await struck_worker(shop, spawn, tmp_path, "frozen before COMMIT")
    async with shop.app.run(shop.url, lease=0.5) as bus:
        assert (await ending(bus, receipt)).status == "done"
    assert (shop.items(), shop.noted()) == ([7], 1)


@only("driver", "AsyncSession")
async def test_a_long_handler_keeps_its_transaction_and_costs_nobody_a_lease(shop, caplog):
    go, runs = threading.Event(), []

    @shop.handler()
    def work(job, db, ctx):
        yield add(db, 1)
        yield sql(db, "SELECT 1")
        runs.append(1)
        yield shop.until(go)

    async with App("other").run(shop.url, lease=0.8), shop.app.run(shop.url, lease=0.8) as bus:
        receipt = await bus.send(Job())
        await eventually(lambda: runs)
        await outlast(1.6)
        go.set()
        assert (await asyncio.wait_for(ending(bus, receipt), 60)).status == "done"
    assert (runs, shop.items()) == ([1], [1])
    assert "lease" not in caplog.text
