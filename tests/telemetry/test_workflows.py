"""A run is one trace, and open runs are a gauge."""

import asyncio

from tests.support.apps.trips import BookTrip, app


async def test_a_run_is_one_trace_and_is_counted_while_it_is_open(spans, collect, sqlite_url):
    async with app.run(sqlite_url) as bus:
        await bus.send(BookTrip("a"))
        await bus.drain()
        gauge = (await asyncio.to_thread(collect))["postroom.workflows"]
        await bus.workflows.cancel("trips.book", "a", reason="no")
        await bus.drain()

    assert {each.attributes["postroom.status"]: each.value for each in gauge} == {
        "running": 1,
        "stuck": 0,
        "undoing": 0,
    }
    traces = {span.name: span.context.trace_id for span in spans()}
    assert traces["process BookTrip"] == traces["process Reserve"] == traces["process Release"]
    outcomes = {span.name: span.attributes.get("postroom.outcome") for span in spans()}
    assert (outcomes["process BookTrip"], outcomes["process Release"]) == ("suspended", "done")
    ids = {span.name: span.attributes.get("postroom.workflow.id") for span in spans()}
    assert {name: id for name, id in ids.items() if id} == dict.fromkeys(
        ["process BookTrip", "process postroom.calls.trips.book", "process postroom.workflows.trips.book"],
        "a",
    )
