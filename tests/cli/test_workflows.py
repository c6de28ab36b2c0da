"""`postroom workflows`, and workflows in the other commands."""

import asyncio

import pytest

from tests.support.apps.trips import BookTrip, TripPaid, app


@pytest.fixture
def trips(postroom, sqlite_url):
    async def drain(*messages):
        async with app.connect(sqlite_url) as bus:
            for each in messages:
                await (bus.publish(each) if isinstance(each, TripPaid) else bus.send(each, id=each.trip))
            await bus.drain()

    def run(command, *args):
        return postroom(*command.split(), "tests.support.apps.trips:app", *args, "--db", sqlite_url)

    run.drain = lambda: asyncio.run(drain())
    asyncio.run(drain(BookTrip("a"), BookTrip("b"), TripPaid("b")))
    return run


def test_list(trips):
    assert trips("workflows list", "--json").data == [
        {"name": "trips.book", "running": 1, "stuck": 0, "undoing": 0}
    ]
    assert [each.split()[:2] for each in trips("workflows list", "trips.book").text.splitlines()[1:]] == [
        ["a", "running"],
        ["b", "completed"],
    ]
    [run] = trips("workflows list", "trips.book", "--status", "completed", "--json").data
    assert " ".join(run) == "id status waiting_for calls result" and run["result"] == "S0"
    assert "trips.book" in trips("workflows list", "trips.bok").refusal


def test_show_and_cancel(trips):
    text = trips("workflows show", "trips.book", "a").text
    assert "trips.book a: running" in text and "call Reserve" in text and "Calls: Reserve 1 done" in text
    assert "No run" in trips("workflows show", "trips.book", "c").refusal

    for id, cancelling in (("a", True), ("b", False)):
        answer = trips("workflows cancel", "trips.book", id, "--reason", "storm", "--json").data
        assert answer == {"id": id, "cancelling": cancelling}
    trips.drain()
    run = trips("workflows show", "trips.book", "a", "--json").data
    assert (run["status"], run["code"], run["command_id"]) == ("cancelled", "cancelled", "a")
    assert [each["kind"] for each in run["steps"]] == ["start", "call", "receive", "cancel", "undo"]


def test_status_trace_and_abort(trips):
    status = trips("status").text
    assert "Backlog 0," in status and "Runs of trips.book: 1 running." in status and "1 suspended" in status
    trace = trips("trace", "a").text
    assert "trips.book a: suspended" in trace and "its run 'a' waits for" in trace
    assert "Workflows.cancel" in trips("abort", "a").refusal
