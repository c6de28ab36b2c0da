"""Due times around a change of daylight-saving time, with neither the process nor the database on UTC."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from postroom import Context, Event, Hold, Retry, RoutingSlip, Saga, handles, starts
from postroom.testing import Harness
from tests.support.bus import Chore, Job, direct, is_sqlite
from tests.support.slips import Parcel, Shop

BERLIN = ZoneInfo("Europe/Berlin")
MINUTE = timedelta(minutes=1)
# At these instants Berlin's clocks go from 03:00 to 02:00, and from 02:00 to 03:00.
BACK, FORWARD = datetime(2025, 10, 26, 1, tzinfo=UTC), datetime(2025, 3, 30, 1, tzinfo=UTC)


@pytest.fixture
def move_to(url):
    """Puts the process and the database into a zone."""

    def move_to(zone):
        patch.setenv("TZ", zone)
        time.tzset()
        if not is_sqlite(url):
            with direct(url) as connection:
                for setting in (f"timezone = '{zone}'", "datestyle = 'SQL, DMY'", "intervalstyle = iso_8601"):
                    connection.execute(f"ALTER DATABASE {connection.info.dbname} SET {setting}")

    with pytest.MonkeyPatch.context() as patch:
        yield move_to
    time.tzset()


@dataclass
class Rang(Event):
    name: str


@pytest.mark.parametrize("change", [BACK, FORWARD], ids=["repeated hour", "skipped hour"])
@pytest.mark.parametrize("minutes", [-30, 30], ids=["before", "after"])
async def test_every_kind_of_timer_fires_once_and_on_time(url, move_to, change, minutes):
    move_to("Europe/Berlin")
    start, due = change - 45 * MINUTE, change + minutes * MINUTE
    timings = {"delay": {"delay": due - start}, "at": {"at": due.astimezone(BERLIN)}}
    app, fired = Shop(), []

    @app.handler
    async def job(command: Job, ctx: Context):
        fired.append((f"send {command.keys[0]}", ctx.now))

    @app.saga
    @dataclass
    class Alarm(Saga):
        @starts
        async def wind(self, command: Chore, ctx: Context):
            for name, timing in timings.items():
                ctx.timeout(Rang(name), **timing)

        @handles
        async def ring(self, event: Rang, ctx: Context):
            fired.append((f"timeout {event.name}", ctx.now))

    @app.activity("app://note")
    async def note(parcel: Parcel, ctx: Context):
        fired.append((parcel.order, ctx.now))

    @app.activity("app://hold")
    async def hold(parcel: Parcel):
        [deadline] = timings[parcel.order.removeprefix("deadline ")].values()
        return Hold(deadline=deadline)

    async with Harness(app, url=url, start=start.astimezone(BERLIN)) as bus:
        await bus.send(Chore())
        for name, timing in timings.items():
            await bus.send(Job(0, [name]), **timing)
            await bus.slips.start(Parcel(f"slip {name}"), RoutingSlip([note]), **timing)
            revised = await bus.slips.start(Parcel(f"revised {name}"), RoutingSlip(["app://none"]), **timing)
            await bus.slips.revise(revised.id, [note])
            await bus.slips.start(Parcel(f"deadline {name}"), RoutingSlip([hold], on_error=note))
        assert [item.deadline for item in await bus.worklist.find()] == [due, due]
        await bus.advance(180 * MINUTE)
    kinds = ("send", "timeout", "slip", "revised", "deadline")
    assert sorted(fired) == sorted((f"{kind} {name}", due) for kind in kinds for name in timings)


async def test_the_real_clock_goes_back_an_hour_under_a_running_worker(app, url, move_to, gate):
    """The zone is made up, so that its summer time ends a moment from now."""
    fired = []

    @app.handler(retry=Retry(1))
    async def job(command: Job, ctx: Context):
        fired.append((command.n, datetime.now(UTC)))
        await gate.hold(command.n)

    change = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=2)
    day = change.timetuple().tm_yday - 1
    move_to(f"WIN1SUM0,{(day + 180) % 365},{day}/{change:%H:%M:%S}")
    assert [time.localtime(change.timestamp() + each).tm_isdst for each in (-1, 0)] == [1, 0]
    due = change + timedelta(seconds=0.2)
    async with app.run(url, lease=20) as bus, app.run(url, lease=20):
        await bus.send(Job(0))
        await bus.send(Job(1), at=due.astimezone())
        await bus.send(Job(2), delay=max((due - datetime.now(UTC)).total_seconds(), 0))
        await bus.send(Job(3), delay=30 * MINUTE)
        await gate.reached_by(0, 1, 2)
        assert len((await bus.admin.status()).workers) == 2
        gate.lift()
        await bus.drain()
    assert sorted(n for n, _ in fired) == [0, 1, 2]
    assert all(moment >= due for n, moment in fired if n)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
async def test_the_first_and_the_last_time_can_be_sent_and_shown_at_the_date_line(app, url, move_to, zone):
    move_to(zone)

    @app.handler
    async def job(command: Job): ...

    last = datetime(9999, 12, 31, tzinfo=UTC)
    async with app.run(url) as bus:
        await bus.call(Job(), at=datetime(1, 1, 2, tzinfo=UTC))
        receipt = await bus.send(Job(), at=last)
        assert await bus.outcome(receipt) is None
        assert (await bus.admin.status()).backlog == 0
        assert await bus.cancel(receipt)
