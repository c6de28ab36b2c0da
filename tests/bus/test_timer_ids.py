"""An id that is sent again is a duplicate only if it is for the same time."""

from datetime import UTC, datetime, timedelta

import pytest

from postroom import App, Conflict, Context, RoutingSlip
from tests.support.bus import ONCE, Chore, Job, Noted, sql

LATER = datetime(2100, 1, 1, tzinfo=UTC)
TIMES = [{}, {"delay": 1000}, {"delay": 2000}, {"at": LATER}, {"at": LATER + timedelta(seconds=1)}]


@pytest.mark.parametrize("is_format_1", [False, True])
async def test_only_the_same_delay_or_time_is_a_duplicate(url, is_format_1):
    async with App("shop").connect(url) as bus:
        for id, first in enumerate(TIMES):
            await bus.send(Job(), id=str(id), **first)
        if is_format_1:  # it recorded only the content
            sql(url, "UPDATE postroom.messages SET digest = substr(digest, 1, 32)")

        for id, first in enumerate(TIMES):
            for again in TIMES:
                if again == first:
                    assert (await bus.send(Job(), id=str(id), **again)).duplicate
                else:
                    with pytest.raises(Conflict, match="another delay or time"):
                        await bus.send(Job(), id=str(id), **again)
        assert (await bus.send(Job(), id="0", delay=0)).duplicate
        assert (await bus.send(Job(), id="1", delay=timedelta(seconds=1000))).duplicate


async def test_a_slips_start_is_compared_too(url):
    slip = RoutingSlip(["app://nowhere"])
    async with App("shop").connect(url) as bus:
        for id, when in {"delayed": {"delay": 1000}, "at once": {}}.items():
            await bus.slips.start({}, slip, id=id, **when)
            await bus.slips.cancel(id, reason="not needed")
            assert (await bus.slips.start({}, slip, id=id, **when)).duplicate
            with pytest.raises(Conflict):
                await bus.slips.start({}, slip, id=id, delay=2000)


async def test_the_echo_of_a_delayed_event_is_a_duplicate(url):
    async with App("shop").connect(url) as bus:
        outbox = bus._runtime.outbox()
        envelope = outbox.publish(Noted(), {"id": "late", "delay": 1000})
        await bus._runtime.commit(outbox.unit)

        echo = bus._runtime.outbox()
        echo.add_received(Noted(), envelope)

        assert await bus._runtime.commit(echo.unit) == {"late"}


@pytest.mark.parametrize("mistake", ["cancelled and sent again", "for two times"])
async def test_a_handler_cannot_move_a_timer_under_its_id(url, mistake):
    app = App("shop")

    @app.handler(retry=ONCE)
    async def job(command: Job, ctx: Context):
        ctx.send(Chore(), id="timer", delay=1000)
        if mistake == "for two times":
            ctx.send(Chore(), id="timer", delay=2000)
        ctx.cancel("timer")
        ctx.send(Chore(), id="timer", delay=1000)

    async with app.run(url) as bus:
        [error] = (await bus.wait(await bus.send(Job()))).errors.values()
    assert mistake in error
