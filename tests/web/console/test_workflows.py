"""The console's pages with a suspended command and a stuck run."""

from tests.support.apps.trips import BookTrip, app, broken
from tests.web.console.support import client, press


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
