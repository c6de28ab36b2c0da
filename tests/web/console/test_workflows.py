"""The console's pages with a suspended command and a stuck run."""

from dataclasses import dataclass
from datetime import UTC, datetime

from postroom import App, Command, Flow
from tests.support.apps.trips import BookTrip, app, broken
from tests.web.console.support import client, press, words


async def test_its_pages_show_a_stuck_run_and_a_discard_ends_it(sqlite_url, request):
    broken.add("call")
    request.addfinalizer(broken.clear)
    async with app.run(sqlite_url) as bus, client(bus) as root:
        await bus.send(BookTrip("a"), id="trip")
        await bus.drain()
        for page, text in {
            "": "Dead letters",
            "handlers": "trips.book",
            "flowchart": "1 under way",
            "workflows": "Stuck runs of",
            "workflows/a?workflow=trips.book": "Its last turn failed",
            "dead-letters": "a bug at the call",
            "messages/trip": "is stuck until a dead letter",
        }.items():
            response = await root.get(f"/console/{page}")
            assert response.status_code == 200 and text in response.text, page
        await press(root, await root.get("/console/dead-letters"), "Discard")
        assert (await bus.wait("trip", timeout=5)).status == "rejected"


async def test_a_runs_page_leads_to_its_dead_call(sqlite_url, request):
    broken.add("handler")
    request.addfinalizer(broken.clear)
    async with app.run(sqlite_url) as bus, client(bus) as root:
        await bus.send(BookTrip("a"))
        await bus.drain()
        [letter] = await bus.admin.dead_letters()
        page = (await root.get("/console/workflows/a?workflow=trips.book")).text
        assert f'{letter.envelope.id}">a retry of step 0' in page and ">stuck<" in page and ">dead<" in page


async def test_the_end_of_a_sleep_is_shown_as_other_times_are(sqlite_url):
    naps = App("naps")

    @dataclass
    class Nap(Command[None]):
        id: str

    @naps.workflow(by="id")
    async def nap(command: Nap, flow: Flow) -> None:
        await flow.sleep(until=datetime(2099, 1, 2, 3, 4, tzinfo=UTC))

    async with naps.run(sqlite_url) as bus, client(bus) as root:
        await bus.send(Nap("a"))
        await bus.drain()
        page = words(await root.get("/console/workflows/a?workflow=naps.nap"))
    assert "until 2099-01-02 03:04:00 UTC" in page and "+00:00" not in page
