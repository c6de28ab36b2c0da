"""G3 for pure handlers: a line's deliveries run on each other's uncommitted state, and commit together."""

import asyncio
import contextvars
import random
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field

import pytest

from postroom import (
    Aggregate,
    Command,
    CommandFailed,
    ConfigurationError,
    Context,
    Event,
    Limit,
    Reject,
    RetryLater,
    RoutingSlip,
    Saga,
    Unavailable,
    applies,
    handles,
    starts,
)
from postroom.engine.pure_runs import PureRun
from postroom.storage import queue
from tests.support import eventually
from tests.support.bus import (
    ONCE,
    THRICE,
    Chore,
    Entered,
    Gate,
    Job,
    Ledger,
    Noted,
    entries,
    keys_of,
    reaches,
    sql,
    statuses,
)
from tests.support.timings import set_timings

LINE = 20


@pytest.fixture(autouse=True)
def _patient(app, caplog):
    caplog.set_level("CRITICAL", "postroom")
    set_timings(app, run_limit=60)


@pytest.fixture
def commits(monkeypatch):
    """How many deliveries each committed unit has ended."""
    found, commit = [], queue.commit

    async def counting(database, units):
        duplicates = await commit(database, units)
        ended = [sum(each.state in ("done", "rejected") for each in unit.finishes) for unit in units]
        found.extend(filter(None, ended))
        return duplicates

    monkeypatch.setattr(queue, "commit", counting)
    return found


async def enter(command, ctx, id="l"):
    ledger = await ctx.load(Ledger, id)
    ledger.emit(Entered(command.n))
    return ledger


async def send_line(bus, count=LINE):
    return await bus.send_all([Job(n, ["k"]) for n in range(count)])


async def test_handlers_that_share_a_key_see_each_others_events_and_commit_once(app, url, commits):
    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job, ctx: Context):
        return (await enter(command, ctx)).version

    @app.handler(keys=["k"], pure=True)
    def chore(command: Chore, ctx: Context):
        ledger = ctx.load_sync(Ledger, "l")
        ledger.emit(Entered(command.n))
        return ledger.version

    async with app.connect(url) as bus:
        receipts = await bus.send_all(Job(n, ["k"]) if n % 3 else Chore(n) for n in range(LINE))
        await bus.drain()
        assert [(await bus.outcome(each)).result for each in receipts] == list(range(1, LINE + 1))
        assert await entries(bus, "l") == list(range(LINE))
    assert commits == [LINE]


async def test_a_rejected_step_leaves_nothing_behind_and_ends_no_run(app, url, commits):
    seen, failures = {}, []

    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job, ctx: Context):
        ledger = await ctx.load(Ledger, "l")
        seen[command.n] = list(ledger.entries)
        if command.n % 4 == 1:
            ledger.entries.append(-1)
        else:
            ledger.emit(Entered(command.n))
        if command.n % 2:
            raise Reject("odd")

    @app.handler
    async def failed(event: CommandFailed):
        failures.append(event.reason)

    async with app.connect(url) as bus:
        await send_line(bus)
        await bus.drain()
        assert await entries(bus, "l") == list(range(0, LINE, 2))
    assert seen == {n: list(range(0, n, 2)) for n in range(LINE)}
    assert (commits[0], failures) == (LINE, ["odd"] * (LINE // 2))


@dataclass
class Listed(Event):
    tags: list[str]


@dataclass
class Tagged(Aggregate):
    tags: list[str] = field(default_factory=list)

    @applies
    def listed(self, event: Listed):
        self.tags = event.tags

    @applies
    def entered(self, event: Entered):
        self.tags.append(str(event.n))
        assert event.n != 5


async def test_a_step_gets_the_state_that_a_replay_would_give(app, url):
    """Neither a list that two aggregates were given, nor half of an event that failed, reaches the next."""
    seen = {}

    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job, ctx: Context):
        first, second = await ctx.load(Tagged, "a"), await ctx.load(Tagged, "b")
        seen[command.n] = "".join(first.tags), "".join(second.tags)
        if command.n == 0:
            shared = Listed([])
            first.emit(shared)
            second.emit(shared)
        else:
            with suppress(AssertionError):
                first.emit(Entered(command.n))

    async with app.connect(url) as bus:
        await send_line(bus, 8)
        await bus.drain()
    assert seen[7] == ("12346", "")


@pytest.mark.parametrize("ending", ["retry", "later", "timeout", "dead"])
async def test_a_step_that_fails_keeps_its_place_and_the_earlier_ones_commit(app, url, commits, ending):
    calls = []

    @app.handler(keys=keys_of, pure=True, retry=ONCE if ending == "dead" else THRICE, timeout=60)
    async def job(command: Job, ctx: Context):
        calls.append((command.n, ctx.attempt))
        await enter(command, ctx)
        if command.n == 7 and len(calls) == 8:
            if ending == "timeout":
                attempt = ctx._attempt
                attempt.deadline.reschedule(asyncio.get_running_loop().time())
                await asyncio.Event().wait()
            raise RetryLater(0.01) if ending == "later" else ValueError

    async with app.connect(url) as bus:
        receipts = await send_line(bus)
        async with app.run(url):
            await bus.wait(receipts[-1])
        assert await entries(bus, "l") == [n for n in range(LINE) if (n, ending) != (7, "dead")]
    again = {"dead": [], "later": [(7, 1)]}.get(ending, [(7, 2)])
    assert calls == [(n, 1) for n in range(8)] + again + [(n, 1) for n in range(8, LINE)]
    assert commits[0] == 7


@pytest.mark.parametrize("use", ["written", "only read"])
async def test_a_run_that_another_writer_passes_is_redone_one_at_a_time(app, url, gate, commits, use):
    @app.handler(keys=keys_of, pure=True, retry=ONCE)
    async def job(command: Job, ctx: Context):
        ledger = await (enter(command, ctx) if use == "written" else ctx.load(Ledger, "l"))
        if command.n == 5:
            await gate.hold("read")
        return ledger.entries[0] if ledger.entries else None

    async with app.run(url) as bus:
        receipts = await send_line(bus, 8)
        await gate.reached_by("read")
        await bus.streams.update(Ledger, "l", lambda ledger: ledger.emit(Entered(-1)))
        gate.lift()
        assert [(await bus.wait(each)).result for each in receipts] == [-1] * 8
    assert commits == [1] * 8


async def test_a_waiter_does_not_pass_an_ordinary_handler_on_another_of_its_keys(app, url, gate):
    @app.handler(keys=["b"])
    async def chore(command: Chore, ctx: Context):
        await gate.hold("chore")
        await enter(command, ctx, "b")

    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job, ctx: Context):
        for key in command.keys:
            await enter(command, ctx, key)

    async with app.run(url) as bus:
        line = [Job(n, ["a", "b"] if n == 6 else ["a"]) for n in range(12)]
        receipts = await bus.send_all([Chore(-1), *line])
        await bus.wait(receipts[6])
        assert await entries(bus, "a") == list(range(6))
        gate.lift()
        await bus.wait(receipts[-1])
        assert (await entries(bus, "a"), await entries(bus, "b")) == (list(range(12)), [-1, 6])


async def test_lines_that_do_not_cross_run_side_by_side(app, url, gate, commits):
    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job):
        if command.n == 0:
            await gate.hold(command.keys[0])

    async with app.run(url) as bus:
        crossing = Job(5, ["b", "c"])
        await bus.send_all([*(Job(n, [key]) for n in range(5) for key in "abd"), Job(1, ["c"]), crossing])
        await gate.reached_by("a", "b", "d")
        gate.lift()
        await bus.drain()
    assert sorted(commits) == [5, 5, 7]


async def test_among_many_busy_lines_only_those_that_do_not_cross_make_runs(app, url, commits):
    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job): ...

    ring = [
        Job(0, [f"r{(2 * n + turn + side) % 18}" for side in (0, 1)]) for turn in range(5) for n in range(9)
    ]
    async with app.connect(url) as bus:
        await bus.send_all([*ring, *[Job(0, ["a", "b"])] * 6])
        await bus.drain()
    assert sorted(commits[:10]) == [1] * 9 + [6]


async def test_a_slow_step_holds_back_neither_earlier_results_nor_the_rest(app, url, gate, monkeypatch):
    runs, deliver = [], PureRun.deliver
    monkeypatch.setattr(PureRun, "deliver", lambda run: runs.append(run) or deliver(run))

    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job, ctx: Context):
        await enter(command, ctx)
        if command.n == 3:
            await gate.hold("slow")

    async with app.run(url) as bus:
        receipts = await send_line(bus)
        await gate.reached_by("slow")
        runs[0]._commit_early()  # as its timer does
        await bus.wait(receipts[2])
        await reaches(bus, receipts[4], "waiting")
        assert await entries(bus, "l") == [0, 1, 2]
        gate.lift()
        await bus.wait(receipts[-1])
        assert await entries(bus, "l") == list(range(LINE))


async def test_a_run_at_its_time_limit_gives_its_slot_to_a_higher_priority(app, url):
    set_timings(app, run_limit=0.01)
    order, has_urgent = [], Gate()

    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job):
        order.append(command.n)
        await has_urgent.hold(command.n)

    @app.handler(priority=1)
    async def chore(command: Chore):
        order.append("urgent")

    async with app.run(url, concurrency=1) as bus:
        receipts = await send_line(bus, 6)
        await has_urgent.reached_by(0)
        await reaches(bus, receipts[-1], "waiting")
        await bus.send(Chore())
        has_urgent.lift()
        await bus.wait(receipts[-1])
    assert order == [0, "urgent", 1, 2, 3, 4, 5]


@pytest.mark.parametrize("aborted", [2, 4, 6], ids=["ended", "running", "not begun"])
async def test_an_aborted_member_commits_nothing_and_costs_the_others_no_attempt(app, url, gate, aborted):
    @app.handler(keys=keys_of, pure=True, retry=ONCE)
    async def job(command: Job, ctx: Context):
        await enter(command, ctx)
        if command.n == 4:
            await gate.hold("running")

    async with app.run(url) as bus:
        receipts = await send_line(bus, 8)
        await gate.reached_by("running")
        assert await bus.abort(receipts[aborted])
        gate.lift()
        await bus.wait(receipts[-1])
        assert await entries(bus, "l") == [n for n in range(8) if n != aborted]
        assert (await bus.outcome(receipts[aborted])).status == "cancelled"


async def test_a_timer_that_an_earlier_step_cancels_does_not_start(app, url):
    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job, ctx: Context):
        await enter(command, ctx)
        if command.n == 1:
            ctx.cancel(timer="t")

    async with app.connect(url) as bus:
        for n in range(6):
            await bus.send(Job(n, ["k"]), **({"timer": "t"} if n == 3 else {}))
        await bus.drain()
        assert await entries(bus, "l") == [0, 1, 2, 4, 5]


async def test_ids_that_steps_repeat_or_reuse_end_as_they_would_one_by_one(app, url):
    noted = []

    @app.handler(keys=keys_of, pure=True, retry=ONCE)
    async def job(command: Job, ctx: Context):
        ctx.publish(Noted(int(command.n == 4)), id="once")

    @app.handler
    async def note(event: Noted):
        noted.append(event.n)

    async with app.connect(url) as bus:
        receipts = await send_line(bus, 6)
        await bus.drain()
        ends = [(await statuses(bus, each))["shop.job"] for each in receipts]
    assert (ends, noted) == (["done"] * 4 + ["dead", "done"], [0])


@pytest.mark.parametrize("size", [1, 50_000], ids=["small", "in parts"])
async def test_a_slip_that_a_step_starts_again_goes_on_from_where_it_is(app, url, gate, size):
    @app.activity("app://office/open")
    async def open_file(document: dict):
        await gate.hold("open")
        document["steps"].append("open")

    @app.activity("app://office/stamp", keys=["k"], pure=True)
    async def stamp(document: dict):
        document["steps"].append("stamp")

    @app.handler(keys=["k"], pure=True)
    async def job(command: Job, ctx: Context):
        ctx.start_slip({"steps": [], "text": "x" * size}, RoutingSlip([open_file, stamp]), id="file")

    @app.handler(keys=["k"])
    async def chore(command: Chore):
        await holder.hold("chore")

    holder = Gate()
    async with app.run(url) as bus:
        await bus.call(Job(0))
        await bus.send_all([Chore(), Job(1), Job(2), Job(3)])
        await holder.reached_by("chore")
        gate.lift()
        await eventually(
            lambda: len(sql(url, "SELECT 1 FROM postroom.deliveries WHERE state = 'waiting'")) == 4
        )
        holder.lift()
        await bus.drain()
        slip = await bus.slips.get("file")
    assert (slip.status, slip.document["steps"]) == ("completed", ["open", "stamp"])


async def test_a_commit_whose_reply_is_lost_is_not_made_twice(app, url, monkeypatch):
    commit, lost = queue.commit, []

    async def losing(database, units):
        duplicates = await commit(database, units)
        if not lost and any(unit.other_finishes for unit in units):
            lost.append(True)
            raise Unavailable("The connection broke.")
        return duplicates

    monkeypatch.setattr(queue, "commit", losing)

    @app.handler(keys=keys_of, pure=True, retry=ONCE)
    async def job(command: Job, ctx: Context):
        await enter(command, ctx)

    async with app.connect(url) as bus:
        await send_line(bus, 40)
        await bus.drain()
        assert lost and await entries(bus, "l") == list(range(40))


async def test_each_call_under_a_limit_is_admitted_by_itself(app, url, commits):
    @app.handler(keys=keys_of, pure=True, limits=[Limit("one", concurrency=1)])
    async def job(command: Job): ...

    async with app.connect(url) as bus:
        await send_line(bus, 5)
        await bus.drain()
    assert commits == [1] * 5


async def test_deliveries_that_have_seen_a_crash_run_by_themselves(app, url, commits):
    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job): ...

    async with app.run(url) as bus:
        await bus.admin.pause("shop.job")
        receipts = await send_line(bus, 10)
        await reaches(bus, receipts[-1], "waiting")
        first = "SELECT id FROM postroom.deliveries ORDER BY id LIMIT 5"
        sql(url, f"UPDATE postroom.deliveries SET crashes = 1 WHERE id IN ({first})")
        await bus.admin.resume("shop.job")
        await bus.drain()
    assert commits == [1] * 5 + [5]


async def test_a_paused_handler_joins_no_run(app, url):
    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job, ctx: Context):
        await enter(command, ctx)

    @app.handler(keys=["k"], pure=True)
    async def chore(command: Chore, ctx: Context):
        await enter(command, ctx)

    async with app.run(url) as bus:
        await bus.admin.pause("shop.chore")
        receipts = await bus.send_all(Chore(n) if n == 5 else Job(n, ["k"]) for n in range(8))
        await bus.wait(receipts[4])
        assert await entries(bus, "l") == list(range(5))


async def test_steps_share_no_context_variables(app, sqlite_url):
    variable, seen = contextvars.ContextVar("tenant", default=None), []

    @app.handler(keys=keys_of, pure=True)
    async def job(command: Job):
        before = variable.get()
        variable.set(command.n)
        await asyncio.sleep(0)
        seen.append((before, variable.get()))

    async with app.connect(sqlite_url) as bus:
        await send_line(bus, 5)
        await bus.drain()
    assert seen == [(None, n) for n in range(5)]


@dataclass
class Errand(Command):
    n: int
    keys: list[str]


@pytest.mark.parametrize("run_limit", [60, pytest.param(0.002, marks=pytest.mark.long)])
async def test_random_key_sets_over_two_workers_end_as_they_would_one_by_one(app, url, commits, run_limit):
    set_timings(app, run_limit=run_limit)

    async def work(command, ctx):
        ledgers = [await enter(command, ctx, key) for key in command.keys]
        if command.n % 23 == 0 and ctx.attempt == 1:
            raise ValueError
        if command.n % 7 == 0:
            raise Reject("no")
        return [each.version for each in ledgers]

    @app.handler(keys=keys_of, pure=True, retry=THRICE)
    async def job(command: Job, ctx: Context):
        return await work(command, ctx)

    @app.handler(keys=keys_of, retry=THRICE)
    async def errand(command: Errand, ctx: Context):
        return await work(command, ctx)

    chance = random.Random(1)
    jobs = [(Job if n % 15 else Errand)(n, chance.sample("abcde", chance.randint(1, 3))) for n in range(90)]
    expected, results = {key: [] for key in "abcde"}, []
    for each in jobs:
        for key in each.keys if each.n % 7 else ():
            expected[key].append(each.n)
        results.append([len(expected[key]) for key in each.keys] if each.n % 7 else None)
    async with app.run(url) as bus, app.run(url):
        receipts = await bus.send_all(jobs)
        await bus.drain()
        assert [(await bus.outcome(each)).result for each in receipts] == results
        assert {key: await entries(bus, key) for key in expected} == expected
    assert max(commits) > 1 or run_limit < 1


@dataclass
class Open(Command):
    id: str


@dataclass
class Count(Command):
    id: str
    n: int


async def test_a_sagas_steps_share_a_commit_and_what_was_parked_follows_its_starter(app, url, commits):
    @app.saga(pure=True)
    @dataclass
    class Counter(Saga):
        counted: list[int] = field(default_factory=list)

        @starts(by="id")
        async def open(self, command: Open): ...

        @handles(by="id", wait=60)
        async def count(self, command: Count):
            self.counted.append(command.n)
            if command.n == 3:
                raise Reject("not this one")
            if command.n == 7:
                self.complete()

    async with app.run(url) as bus:
        await reaches(bus, await bus.send(Count("c", 0)), "parked")
        receipts = await bus.send_all([Open("c"), *(Count("c", n) for n in range(1, 10))])
        assert (await bus.wait(receipts[-1])).status == "rejected"
        assert (await bus.sagas.get(Counter, "c")).state.counted == [0, 1, 2, 4, 5, 6, 7]
        receipts = await bus.send_all([Open("d"), *(Count("d", 9) for _ in range(60))])
        await bus.wait(receipts[-1])
        assert (await bus.sagas.get(Counter, "d")).state.counted == [9] * 60
    assert max(commits) > 10


async def test_a_handle_contradicts_it(app, sqlite_url):
    @app.handler(pure=True)
    def job(command: Job, connection: sqlite3.Connection): ...

    with pytest.raises(ConfigurationError, match=r"shop\.job has pure=True, but asks for a database handle"):
        async with app.connect(sqlite_url):
            pass


def test_a_forward_contradicts_it(app):
    with pytest.raises(ConfigurationError, match="A forward cannot be pure"):
        app.forward(Job, to="http://127.0.0.1:1/", pure=True)
