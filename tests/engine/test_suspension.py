"""Suspended commands, and the notices that carry a command's outcome."""

from dataclasses import dataclass, field

import pytest

from postroom import App, Command, CommandFailed, Conflict, Context, Reject, Retry
from postroom.engine.attempt import current
from postroom.engine.notices import CommandEnded, read_ending, reporting
from postroom.engine.suspension import SUSPEND, settle, withdraw_unstarted
from postroom.storage.cancellations import read_message
from postroom.storage.progress import read_dead_calls
from postroom.testing import Harness
from tests.support.bus import sql


@dataclass
class Open(Command[int]):
    key: str = "k"


@dataclass
class Close(Command):
    id: str
    fails: bool = False


@dataclass
class Work(Command[int]):
    how: str


@dataclass
class Bulk(Command[int]):
    n: int


@dataclass
class Ask(Command):
    how: str
    options: dict = field(default_factory=dict)


@dataclass
class Recall(Command):
    id: str


@dataclass
class Drop(Command):
    id: str


@dataclass(frozen=True)
class Ended(CommandEnded):
    pass


@pytest.fixture
def notices(app, gate):
    notices = []

    @app.handler(keys=lambda command: [command.key], pure=True)
    async def open(command: Open):
        return SUSPEND

    @app.handler(keys=["k"], pure=True)
    async def close(command: Close):
        attempt = current.get()
        envelope = (await read_message(attempt.runtime.database, command.id)).envelope()
        settle(attempt, envelope, "7", rejection=Reject("no", code="c") if command.fails else None)

    @app.handler(retry=Retry(attempts=1))
    async def work(command: Work):
        if command.how == "held":
            await gate.hold(1)
        if command.how == "rejected":
            raise Reject("no", code="c")
        return 1 // (command.how != "dead")

    @app.handler(batch=10)
    async def bulk(commands: list[Bulk]):
        return [each.n for each in commands]

    @app.handler
    async def ask(command: Ask):
        outbox = current.get().outbox
        sent = {"open": [Open()], "bulk": [Bulk(1), Bulk(2)]}.get(command.how) or [Work(command.how)]
        for step, each in enumerate(sent):
            outbox.add(each, command.options, lineage=reporting(outbox.lineage, "Ended", ["run", step]))

    @app.handler
    async def recall(command: Recall):
        withdraw_unstarted(current.get(), command.id)

    @app.handler
    async def drop(command: Drop, ctx: Context):
        ctx.cancel(command.id)

    @app.handler
    async def ended(notice: Ended):
        notices.append(notice)

    return notices


def endings(notices):
    return [(each.id, each.state, each.result, each.code) for each in notices]


async def test_a_suspended_command_holds_no_key_and_ends_in_a_later_turn(app, url, notices):
    async with Harness(app, url=url) as bus:
        for id in "ab":
            await bus.send(Ask("open", {"id": id}))
        assert await bus.outcome("a") is None
        assert sql(url, "SELECT state FROM postroom.deliveries") == [("suspended",)] * 2
        with pytest.raises(Conflict, match=r"Workflows\.cancel"):
            await bus.abort("a")
        await bus.send(Recall("a"))
        assert notices == []

        await bus.send_all([Close("a"), Close("b", fails=True)])
        assert (await bus.outcome("a")).result == 7
        assert (await bus.outcome("b")).errors == {"shop.open": "no"}
        assert [(each.command_id, each.code) for each in bus.messages(CommandFailed)] == [("b", "c")]
        assert sorted(endings(notices)) == [("a", "done", "7", ""), ("b", "rejected", None, "c")]
        assert sql(url, "SELECT count(*) FROM postroom.key_queue") == [(0,)]


async def test_a_run_of_pure_turns_ends_each_of_its_commands(app, url, notices):
    async with Harness(app, url=url) as bus:
        ids = [f"o{n}" for n in range(12)]
        await bus.send_all([Open()] * 12, ids=ids)
        await bus.send_all([Close(id) for id in ids])
        assert [(await bus.outcome(id)).result for id in ids] == [7] * 12


async def test_each_way_to_end_sends_one_notice(app, url, notices):
    async with Harness(app, url=url, allow_failures=True) as bus:
        for how in ("done", "rejected", "dead"):
            await bus.send(Ask(how, {"id": how}))
        assert await read_dead_calls(bus._runtime.database, "Ended") == [(["run", 0], "dead")]
        assert len(notices) == 2
        await bus.admin.discard((await bus.admin.dead_letters())[0].id)

        await bus.admin.pause("shop.work")
        for id in ("aborted", "recalled"):
            await bus.send(Ask("done", {"id": id}))
        await bus.send(Ask("done", {"id": "expired", "expires": 5}))
        for id in ("cancelled", "dropped", "recalled delayed"):
            await bus.send(Ask("done", {"id": id, "delay": 60}))
        for id, delay in (("replaced", 0), ("replaced delayed", 60), ("timer cancelled", 60)):
            await bus.send(Ask("done", {"id": id, "delay": delay, "timer": "t"}))
        await bus.abort("aborted")
        await bus.cancel("cancelled")
        await bus.cancel(timer="t")
        await bus.send_all([Drop("dropped"), Recall("recalled"), Recall("recalled delayed"), Recall("done")])
        await bus.advance(100)

    withdrawn = "cancelled", "dropped", "recalled", "recalled delayed", "replaced", "replaced delayed"
    assert sorted(endings(notices)) == sorted(
        [
            ("done", "done", "1", ""),
            ("rejected", "rejected", None, "c"),
            ("dead", "discarded", None, "discarded"),
            ("aborted", "cancelled", None, "aborted"),
            ("expired", "cancelled", None, "expired"),
            *((id, "cancelled", None, "withdrawn") for id in (*withdrawn, "timer cancelled")),
        ]
    )
    assert "ZeroDivisionError" in next(each.reason for each in notices if each.id == "dead")


async def test_each_command_of_a_batch_reports_its_own_result(app, url, notices):
    async with Harness(app, url=url) as bus:
        await bus.send(Ask("bulk"))
    assert sorted((each.to, each.result) for each in notices) == [(["run", 0], "1"), (["run", 1], "2")]


async def test_a_running_command_is_not_withdrawn(app, url, notices, gate):
    async with app.run(url) as bus:
        await bus.send(Ask("held", {"id": "w"}))
        await gate.reached_by(1)
        await bus.call(Recall("w"))
        gate.lift()
        await bus.drain()
    assert endings(notices) == [("w", "done", "1", "")]


async def test_a_duplicate_can_read_how_the_first_has_ended(app, url, notices):
    async with Harness(app, url=url) as bus:
        database = bus._runtime.database
        await bus.send(Ask("done", {"id": "own"}))
        await bus.send(Work("done"), id="first", delay=5)
        assert await read_ending(database, "own", "Ended", ["run", 0]) == "reports"
        assert await read_ending(database, "first", "Ended", ["run", 0]) == "open"
        await bus.advance(5)
        assert await read_ending(database, "first", "Ended", 3) == CommandEnded(
            3, "first", "Work", "done", "1"
        )


async def test_forgetting_a_handler_reports_the_commands_that_it_drops(app, url, notices):
    async with Harness(app, url=url) as bus:
        await bus.send(Ask("open", {"id": "a"}))
    async with App("shop").connect(url) as bus:
        await bus.admin.forget("shop.open")
        await bus.admin.prune(older_than=0)  # the command stays until its outcome is reported
    async with Harness(app, url=url):
        assert endings(notices) == [("a", "discarded", None, "discarded")]
