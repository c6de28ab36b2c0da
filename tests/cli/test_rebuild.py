"""`postroom rebuild`."""

import asyncio
from dataclasses import dataclass

import pytest

from postroom import App, Event, View, applies
from tests.support import wait_until
from tests.support.bus import sql

APP = "tests.cli.test_rebuild:app"
app = App("tally")
rule = {"weight": 1}


@dataclass
class Tallied(Event):
    what: str


@app.view
@dataclass
class Tally(View):
    count: int = 0

    @applies(by="what")
    def tallied(self, event: Tallied) -> None:
        if not rule["weight"]:
            raise ValueError("no weight")
        self.count += rule["weight"]


@app.handler
async def mail(event: Tallied) -> None:
    pass


def with_bus(url, work):
    async def connected():
        async with app.connect(url) as bus:
            return await work(bus)

    return asyncio.run(connected())


def count(url):
    return with_bus(url, lambda bus: bus.views.get(Tally, "a")).count


@pytest.fixture
def tallied(url):
    with_bus(url, lambda bus: bus.send_all([Tallied("a")] * 3))
    with_bus(url, lambda bus: bus.drain())
    return url


def test_without_a_worker_it_builds_here_and_runs_no_handler(postroom, tallied, monkeypatch):
    with_bus(tallied, lambda bus: bus.publish(Tallied("a")))
    monkeypatch.setitem(rule, "weight", 2)
    result = postroom("rebuild", APP, "Tally", "--db", tallied, "--json")
    [(head,)] = sql(tallied, "SELECT max(position) FROM postroom.log")
    assert result.data == {"rebuilt": "Tally", "kind": "view", "version": 1, "position": head}
    assert "built here" in result.err and result.err.endswith("4 of 4 events\n")
    assert count(tallied) == 8
    status = with_bus(tallied, lambda bus: bus.admin.status())
    assert (status.backlog, status.workers) == (1, [])


def test_it_leaves_the_work_to_a_live_worker(postroom, tallied, spawn, monkeypatch):
    spawn("-m", "postroom", "worker", APP, "--db", tallied)
    wait_until(lambda: with_bus(tallied, lambda bus: bus.admin.status()).read_models[0].has_worker)
    monkeypatch.setitem(rule, "weight", 2)
    result = postroom("rebuild", APP, "Tally", "--db", tallied)
    [(head,)] = sql(tallied, "SELECT max(position) FROM postroom.log")
    assert result.text.startswith(f"Tally is rebuilt up to position {head},")
    assert count(tallied) == 3


def test_it_fails_at_an_event_that_cannot_be_applied_and_works_once_fixed(postroom, tallied, monkeypatch):
    with_bus(tallied, lambda bus: bus.publish(Tallied("a")))
    monkeypatch.setitem(rule, "weight", 0)
    result = postroom("rebuild", APP, "Tally", "--db", tallied)
    assert result.code == 1 and "ValueError: no weight" in result.err.splitlines()[-1]
    assert count(tallied) == 3
    monkeypatch.setitem(rule, "weight", 3)
    assert postroom("rebuild", APP, "Tally", "--db", tallied).code == 0
    assert count(tallied) == 12


def test_what_cannot_be_built_is_refused(postroom, sqlite_url):
    assert "'Tally'" in postroom("rebuild", APP, "Taly", "--db", sqlite_url).refusal
    other = postroom("rebuild", "tests.cli.kiosk:app", "Tally", "--db", sqlite_url)
    assert "Neither this app nor a live worker" in other.refusal
    assert postroom("pause", APP, "Tally", "--db", sqlite_url).code == 0
    assert "postroom resume" in postroom("rebuild", APP, "Tally", "--db", sqlite_url).refusal
