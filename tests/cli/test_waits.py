"""`status` and `trace` name the deferral or the limit that work waits for."""

import asyncio

from tests.support.apps.busy import stall

APP = "tests.support.apps.busy:app"


def test_a_deferral_and_the_limit_that_it_closed_are_named(postroom, sqlite_url, monkeypatch):
    monkeypatch.setenv("POSTROOM_URL", sqlite_url)
    deferred, limited = asyncio.run(stall(sqlite_url))
    assert "1 deferred, 2 wait for the limit 'bank'" in postroom("status", APP).text
    trace = postroom("trace", APP, deferred).text
    assert "busy.job: deferred" in trace and "The bank is closed." in trace and "runs again at" in trace
    [message] = postroom("trace", APP, limited, "--json").data
    wait = message["deliveries"][0]["waits"][0]
    assert (wait["reason"], wait["limit"]) == ("limit", "bank") and wait["until"]
