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
            "dead-letters": "a bug at the call",
            "messages/trip": "is stuck until a dead letter",
        }.items():
            response = await root.get(f"/console/{page}")
            assert response.status_code == 200 and text in response.text, page
        await press(root, await root.get("/console/dead-letters"), "Discard")
        assert (await bus.wait("trip", timeout=5)).status == "rejected"
