"""`def` handlers that hang."""

import pytest

from postroom import Context
from tests.support import eventually
from tests.support.bus import ONCE, Chore, Job, direct, is_sqlite, keys_of, reaches, statuses
from tests.support.timings import set_timings


async def test_any_number_of_hanging_threads_keep_their_keys_and_stall_nothing(app, url, release):
    started = []

    @app.handler(timeout=0.1, retry=ONCE, keys=keys_of)
    def job(command: Job):
        started.append(command.n)
        release.wait(60)

    @app.handler(keys=lambda chore: [f"k{chore.n}"])
    async def chore(command: Chore):
        return release.is_set()

    async with app.run(url, concurrency=1) as bus:
        hung = await bus.send_all([Job(n, [f"k{n}"]) for n in range(5)])
        behind = await bus.send(Chore(0))
        assert await bus.call(Chore(9), timeout=20) is False

        async def explained():
            [record] = await bus.admin.trace(hung[0])
            return record.status == "running" and "past its timeout" in (record.error or "")

        await eventually(explained)
        assert await statuses(bus, behind) == {"shop.chore": "waiting"}
        release.set()
        assert (await bus.wait(behind)).result is True


async def test_a_hanging_thread_does_not_keep_a_suspect_and_all_behind_it_waiting(app, url, release, caplog):
    @app.handler(timeout=0.1, retry=ONCE, keys=["k"])
    def job(command: Job):
        release.wait(60)

    @app.handler
    async def chore(command: Chore): ...

    async with app.run(url) as bus:
        await bus.send(Job())
        await eventually(lambda: "past its timeout" in caplog.text)
        await bus.admin.pause("shop.chore")
        suspect = await bus.send(Chore())
        await reaches(bus, suspect, "ready")
        with direct(url) as connection:
            table = "postroom_deliveries" if is_sqlite(url) else "postroom.deliveries"
            connection.execute(f"UPDATE {table} SET crashes = 2 WHERE handler = 'shop.chore'")
        await bus.admin.resume("shop.chore")
        await bus.call(Chore(), timeout=20)
        assert (await bus.wait(suspect)).status == "done"
        release.set()


async def test_one_handler_cannot_use_up_the_threads(app, url, release, caplog, monkeypatch):
    monkeypatch.setattr("postroom.engine.overruns.MOST", 3)
    set_timings(app, overrun_delay=0.05)
    started = []

    @app.handler(timeout=0.1, retry=ONCE)
    def job(command: Job, ctx: Context):
        started.append(command.n)
        release.wait(60)

    @app.handler
    def chore(command: Chore): ...

    async with app.run(url) as bus:
        while "shop.job has 3 attempts that hang" not in caplog.text:
            assert len(started) < 3
            await bus.wait(await bus.send(Job()))
        held_back = await bus.send(Job(1))
        record = await reaches(bus, held_back, "retrying")
        assert record.attempts == 0 and "3 attempts of it that hang" in record.error
        await bus.call(Chore())
        assert started == [0, 0, 0]
        release.set()
        await eventually(lambda: 1 in started)


@pytest.mark.usefixtures("impatient")
async def test_a_shutdown_leaves_a_hanging_threads_keys_held_and_says_so(app, url, release, caplog):
    started = []

    @app.handler(keys=["k"])
    def job(command: Job):
        started.append(command.n)
        release.wait(60)

    async with app.run(url, lease=3600) as bus:
        receipt = await bus.send(Job())
        await eventually(lambda: started)
    assert "could not stop shop.job" in caplog.text
    async with app.connect(url) as bus:
        assert await statuses(bus, receipt) == {"shop.job": "running"}
