"""An unrouted backlog holds up no message that shares no key with it. The tests count ticks."""

import asyncio
import random
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import pytest

from postroom import App, Command, Context, Unavailable
from postroom.engine import lookahead
from postroom.engine.lease import WorkerLease, keep_lease
from postroom.engine.worker import Worker, WorkerSettings
from postroom.storage import queue
from postroom.storage.bounds import BATCH, NUMBERING_BATCH
from postroom.storage.rows import as_list
from tests.support import eventually
from tests.support.bus import Chore, Job, Noted, direct, is_sqlite, keys_of, sql

BACKLOG = 4 * BATCH
# On PostgreSQL the end of this backlog still has no position after two ticks.
UNNUMBERED = 2 * NUMBERING_BATCH + BATCH
only_postgres = pytest.mark.parametrize("url", ["postgres"], indirect=True)


@dataclass
class Mail(Command):
    tenant: str = "a"
    keys: list[str] = field(default_factory=list)


@dataclass
class MailV2(Command, name="Mail", version=2):
    tenant: str = "a"
    keys: list[str] = field(default_factory=list)


def shop(name="shop", *, mail=Mail, job=Job, note="note", **options):
    """`options` are those of the backlog's handler, whose queue no worker here runs."""
    app = App(name)
    if mail:

        @app.handler(name="mail", queue="bulk", **options)
        async def send_mail(command: mail): ...

    if job:

        @app.handler(name="job", keys=keys_of)
        async def run_job(command: job): ...

        @app.handler(name="chore")
        async def chore(command: Chore, ctx: Context):
            ctx.publish(Noted(command.n))

    if job and note:

        @app.handler(name=note, aliases=["note"] if note != "note" else [])
        async def take_note(event: Noted): ...

    return app


class SteppedWorker:
    """A worker that ticks only when it is told to."""

    def __init__(self, bus, url, lease):
        self.bus, self.url, self.lease = bus, url, lease

    async def tick(self, times=1):
        for _ in range(times):
            await self.lease.tick()
            await self.lease.finish_held()

    async def route_all(self):
        async def is_done():
            return await self.lease.tick() != 0

        await eventually(is_done, interval=0)

    def routed(self, *receipts):
        """Those of these messages that have a delivery, in the order in which they got it."""
        ids = ", ".join(f"'{each.id}'" for each in receipts)
        rows = sql(
            self.url,
            "SELECT m.id FROM postroom.messages m JOIN postroom.deliveries d ON d.seq = m.seq"
            f" WHERE m.id IN ({ids}) ORDER BY d.id",
        )
        return [next(each for each in receipts if each.id == id) for (id,) in rows]


@asynccontextmanager
async def stepped(app, url, queues=()):
    async with app.connect(url) as bus:
        parts = Worker(bus._runtime, WorkerSettings(queues=queues, lease=3600))
        worker = SteppedWorker(bus, url, WorkerLease(bus._runtime, parts._profile, parts._pacer))
        await queue.register(bus._runtime.database, worker.lease.id, parts._profile)
        heartbeat = asyncio.create_task(keep_lease(bus._runtime.database, worker.lease.id, 3600))
        worker.lease.runner.heartbeat = heartbeat
        try:
            yield worker
        finally:
            heartbeat.cancel()
            await asyncio.wait([heartbeat])
        await queue.retire(bus._runtime.database, worker.lease.id)


def count(url, table):
    return sql(url, f"SELECT count(*) FROM postroom.{table}")[0][0]


def assert_routed_once_and_in_order(url):
    """For a log of which all is routed, with one handler for each message, and nothing has run."""
    rows = sql(
        url,
        "SELECT d.place, d.keys FROM postroom.log l LEFT JOIN postroom.deliveries d ON d.seq = l.seq"
        " ORDER BY l.position",
    )
    assert len(rows) == count(url, "log") == count(url, "deliveries")
    lines = defaultdict(list)
    for place, keys in rows:
        assert place is not None
        for key in as_list(keys):
            lines[key].append(place)
    assert [key for key, places in lines.items() if places != sorted(places)] == []
    assert count(url, "routed_ahead") == 0


CASES = {
    "another handler": ({}, {}, Chore(), {}),
    "an event": ({}, {}, Noted(), {}),
    "a higher priority": ({}, {}, Mail(), {"priority": 1}),
    "the usual priority": ({}, {"priority": -1}, Mail(), {}),
    "another fair_by value": ({"fair_by": "tenant"}, {}, Mail("b"), {}),
    "keys past none": ({}, {}, Job(0, ["k"]), {}),
    "keys past a fixed one": ({"keys": ["mail"]}, {}, Job(0, ["k"]), {}),
    "no keys past computed ones": ({"keys": lambda mail: ["mail"]}, {}, Chore(), {}),
}


@pytest.mark.parametrize("case", CASES)
async def test_a_message_behind_a_backlog_is_routed_by_the_first_ticks(url, case):
    options, backlog_options, message, own_options = CASES[case]
    async with stepped(shop(**options), url) as worker:
        await worker.bus.send_all([Mail()] * (2 * BATCH + 1), **backlog_options)
        [sent] = await worker.bus.send_all([message], **own_options)
        await worker.tick(2)
        assert worker.routed(sent) == [sent]
        assert count(url, "deliveries") <= 2 * BATCH + 1


@only_postgres
async def test_messages_are_routed_before_they_have_positions_and_timers_stay_behind_them(url):
    async with stepped(shop(fair_by="tenant"), url) as worker:
        timer = await worker.bus.send(Job(0, ["k"]), delay=0.001)
        await worker.bus.send_all([Mail()] * UNNUMBERED)
        sent = await worker.bus.send_all([Chore(), Job(1, ["k"]), Mail("b"), Job(2, ["k"])])
        await worker.tick(2)
        assert set(worker.routed(timer, *sent)) == set(sent)
        assert count(url, "unnumbered_messages") > len(sent)
        assert [each.status for each in await worker.bus.admin.trace(sent[0])] == ["ready"]
        assert (await worker.bus.admin.status()).backlog == UNNUMBERED + len(sent)
        await worker.route_all()
    assert_routed_once_and_in_order(url)


@only_postgres
async def test_keys_wait_for_a_position_while_an_earlier_send_may_still_commit(url):
    async with stepped(shop(), url) as worker:
        await worker.bus.send_all([Mail()] * UNNUMBERED)
        with direct(url) as connection, connection.transaction():
            earlier = await worker.bus.send(Job(0, ["k"]), using=connection)
            later, keyless = await worker.bus.send_all([Job(1, ["k"]), Chore()])
            await worker.tick()
            assert worker.routed(later, keyless) == [keyless]
        await worker.tick(3)
        assert worker.routed(later, earlier) == [earlier, later]


@only_postgres
async def test_a_backlog_that_commits_late_is_numbered_in_batches_and_in_order(url):
    async with stepped(shop(), url) as worker:
        with direct(url) as connection, connection.transaction():
            await worker.bus.send_all([Mail()] * (NUMBERING_BATCH + 10), using=connection)
            await worker.bus.send(Chore())
            await worker.tick()
        await worker.bus.send(Chore())
        await worker.tick()
        assert count(url, "unnumbered_messages") == 11
        await worker.tick()
    seqs = [seq for (seq,) in sql(url, "SELECT seq FROM postroom.log ORDER BY position")]
    assert len(seqs) == NUMBERING_BATCH + 12
    assert seqs[1:] == sorted(seqs[1:])


async def test_a_small_lane_in_the_middle_is_found_and_taken_oldest_first(url):
    async with stepped(shop(fair_by="tenant"), url) as worker:
        sent = await worker.bus.send_all([*[Mail()] * BACKLOG, *[Mail("b")] * 260, *[Mail()] * BATCH])
        lane = sent[BACKLOG:-BATCH]
        await worker.tick(BACKLOG // BATCH)  # the routing in order has just come to the lane
        assert worker.routed(*lane) == lane


async def test_two_backlogs_are_routed_side_by_side_and_each_oldest_first(url):
    async with stepped(shop(), url) as worker:
        chores = (await worker.bus.send_all([*[Mail()] * BACKLOG, *[Chore()] * BACKLOG]))[BACKLOG:]
        await worker.tick(2)
        assert worker.routed(*chores) == chores[: BATCH // 2]


async def test_what_shares_a_key_with_the_backlog_waits_and_so_does_what_shares_one_with_that(url):
    async with stepped(shop(keys=keys_of), url) as worker:
        await worker.bus.send_all([*[Mail()] * BACKLOG, Mail(keys=["a"]), *[Mail()] * BATCH])
        sent = await worker.bus.send_all(Job(0, list(keys)) for keys in ("ab", "c", "bd", "c", "d", "e"))
        await worker.tick(2)
        assert worker.routed(*sent) == [sent[1], sent[3], sent[5]]
        await worker.route_all()
    assert_routed_once_and_in_order(url)


async def test_no_key_passes_a_message_whose_keys_function_failed(url):
    def keys(mail):
        assert mail.tenant == "a"
        return []

    async with stepped(shop(keys=keys), url) as worker:
        await worker.bus.send_all([*[Mail()] * BACKLOG, Mail("unknown")])
        keyed, keyless = await worker.bus.send_all([Job(0, ["k"]), Job(1)])
        await worker.tick(3)
        assert worker.routed(keyed, keyless) == [keyless]


@pytest.mark.parametrize(
    ("other", "is_held"),
    [
        ({"keys": keys_of}, True),
        ({"name": "post", "job": None, "keys": keys_of}, True),
        ({"name": "post", "job": None}, False),
    ],
    ids=["another release", "another app", "another app without keys"],
)
async def test_keys_pass_nothing_whose_keys_only_another_worker_knows(url, other, is_held):
    async with stepped(shop(mail=None), url) as worker, stepped(shop(**other), url) as rival:
        backlog = await worker.bus.send_all([Chore()] * (BACKLOG + 2 * BATCH))
        await rival.bus.send(Mail(keys=["k"]))
        keyed, keyless = await worker.bus.send_all([Job(0, ["k"]), Noted()])
        await worker.tick(2)
        assert set(worker.routed(keyed, keyless)) == ({keyless} if is_held else {keyed, keyless})
        await rival.tick(2)
        await worker.tick()
        assert worker.routed(keyed) == [keyed]
        assert worker.routed(backlog[-1]) == []


async def test_keys_pass_no_version_that_is_too_new_for_the_worker(url):
    old, new = shop(keys=["old"]), shop(mail=MailV2, keys=keys_of)
    async with stepped(old, url) as worker, stepped(new, url) as newer:
        await worker.bus.send_all([Mail()] * BACKLOG)
        await newer.bus.send(MailV2(keys=["k"]))
        sent = await worker.bus.send(Job(0, ["k"]))
        await worker.tick(3)
        assert worker.routed(sent) == []


async def test_what_a_failed_tick_was_to_route_ahead_is_not_overtaken(url, monkeypatch):
    async def fail(*arguments):
        raise Unavailable("The connection broke.")

    async with stepped(shop(), url) as worker:
        await worker.bus.send_all([Mail()] * BACKLOG)
        await worker.tick()
        first = await worker.bus.send(Job(0, ["k"]))
        with monkeypatch.context() as patch, pytest.raises(Unavailable):
            patch.setattr(queue, "tick", fail)
            await worker.tick()
        second = await worker.bus.send(Job(1, ["k"]))
        await worker.tick(2)
        assert worker.routed(first, second) == [first, second]


async def test_a_chain_finishes_ahead_of_the_backlog_and_is_not_run_again(url):
    async with stepped(shop(), url, ("default",)) as worker:
        bus = worker.bus
        await bus.send_all([Mail()] * BACKLOG)
        sent = await bus.send(Chore())
        await worker.tick(3)
        assert (await bus.wait(sent, downstream=True, timeout=5)).status == "done"
        assert [(each.handler, each.status) for each in await bus.admin.trace(sent)] == [
            ("chore", "done"),
            ("note", "done"),
        ]
        assert (await bus.admin.status()).backlog == BACKLOG > count(url, "deliveries")
        assert await bus.admin.prune(older_than=0) == 0  # the cursors have yet to pass it
        await worker.route_all()
        assert [count(url, table) for table in ("deliveries", "outcomes", "routed_ahead")] == [BACKLOG, 2, 0]
        assert await bus.admin.prune(older_than=0) == 3


async def test_a_command_that_was_routed_ahead_is_aborted_as_any_other(url):
    async with stepped(shop(), url) as worker:
        bus = worker.bus
        await bus.send_all([Mail()] * BACKLOG)
        aborted, unrouted, kept = await bus.send_all([Job(n, ["k"]) for n in range(3)])
        assert await bus.abort(unrouted)
        await worker.tick(2)
        assert worker.routed(aborted, unrouted, kept) == [aborted, kept]
        await queue.withdraw(bus._runtime.database, kept.id)  # too late: it has a delivery
        assert await bus.abort(aborted)
        assert (await bus.outcome(aborted)).status == "cancelled"
        await worker.route_all()
        assert worker.routed(aborted, unrouted, kept) == [kept]
        assert (await bus.outcome(kept), count(url, "routed_ahead")) == (None, 0)


@pytest.mark.parametrize("successor", ["notice", None], ids=["renamed", "forgotten"])
async def test_what_was_routed_ahead_goes_with_its_handler(url, successor):
    async with stepped(shop(), url) as worker:
        await worker.bus.send_all([Mail()] * BACKLOG)
        sent = await worker.bus.publish(Noted())
        await worker.tick(2)
        assert worker.routed(sent) == [sent]
    async with stepped(shop(note=successor), url) as worker:
        if not successor:
            await worker.bus.admin.forget("note")
        await worker.route_all()
        assert worker.routed(sent) == ([sent] if successor else [])
    assert count(url, "routed_ahead") == 0


async def test_without_a_backlog_nothing_looks_ahead_and_a_uniform_one_is_read_once(url, monkeypatch):
    calls, read_backlog = Counter(), lookahead.read_backlog

    async def counted(*arguments):
        calls["looks"] += 1
        return await read_backlog(*arguments)

    def keys(mail):
        calls["keys"] += 1
        return []

    monkeypatch.setattr(lookahead, "read_backlog", counted)
    async with stepped(shop(keys=keys), url) as worker:
        for size in (1, BATCH - 1, 1):
            await worker.bus.send_all([Mail()] * size)
            await worker.tick(2)
        assert calls["looks"] == 0
        await worker.bus.send_all([Mail()] * BACKLOG)
        calls.clear()
        await worker.route_all()
    assert calls["keys"] == BACKLOG
    assert 0 < calls["looks"] <= BACKLOG / BATCH + 1


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.long) for n in range(2, 8))])
async def test_racing_workers_and_senders_keep_every_line_and_route_everything_once(url, seed):
    chance = random.Random(seed)
    options = {"keys": keys_of, "fair_by": "tenant"}
    old, new = shop(job=None, **options), shop(**options)
    ahead = 0

    def keys(share):
        return [f"k{chance.randrange(150)}" for _ in range(2) if chance.random() < share]

    def burst():
        rare = [Job(0, keys(0.7)), Mail(chance.choice("bcd"), keys(0.7)), Chore(), Noted()]
        return [chance.choice(rare)] * chance.randint(1, 2) + [Mail("a", keys(0.05)) for _ in range(9)]

    async def send(bus):
        await bus.send_all(each for _ in range(chance.choice([1, 5, 60])) for each in burst())
        await bus.send(Job(1, keys(1)), delay=0.001)

    async with stepped(old, url) as first, stepped(new, url) as second, stepped(new, url) as third:
        workers = [first, second, third]
        size = BACKLOG if is_sqlite(url) else NUMBERING_BATCH + BACKLOG
        await second.bus.send_all(each for _ in range(size // 10) for each in burst())
        for _ in range(5):
            ticks = [each.tick() for each in chance.sample(workers, 2)]
            await asyncio.gather(*ticks, send(second.bus), send(third.bus))
            ahead = max(ahead, count(url, "routed_ahead"))
        await eventually(lambda: _has_routed_all(second, url), interval=0)
    assert ahead > 0
    assert_routed_once_and_in_order(url)


async def _has_routed_all(worker, url):
    await worker.route_all()
    return count(url, "deliveries") >= count(url, "messages")


async def test_a_named_timer_that_was_routed_ahead_is_replaced_as_any_other(url):
    async with stepped(shop(), url) as worker:
        bus = worker.bus
        await bus.send_all([Mail()] * BACKLOG)
        former = await bus.send(Job(0, ["k"]), timer="t", delay=0)
        behind = await bus.send(Job(1, ["k"]))
        await worker.tick(2)
        assert len(worker.routed(former, behind)) == 2
        assert count(url, "routed_ahead")
        await bus.send(Job(2, ["k"]), timer="t", delay=3600)
        await worker.route_all()
    async with shop().run(url, queues=["default"]) as bus:
        assert [(await bus.wait(each)).status for each in (former, behind)] == ["cancelled", "done"]
    assert count(url, "routed_ahead") == 0


async def test_a_batch_is_in_log_order_though_some_of_it_was_routed_ahead(url):
    app, calls = shop(job=None, keys=keys_of), []

    @app.handler(batch=3, keys=keys_of)
    async def job(jobs: list[Job]):
        calls.append([each.n for each in jobs])

    async with stepped(app, url) as worker:
        await worker.bus.send_all([Mail(keys=["a"])] * (2 * BATCH))
        mail = await worker.bus.send(Mail(keys=["a", "b"]))
        jobs = await worker.bus.send_all([Job(0, ["b"]), Job(1, ["c"]), Job(2, ["c"])])
        await worker.route_all()
        assert worker.routed(*jobs) == [jobs[1], jobs[2], jobs[0]]
        assert await worker.bus.abort(mail)
    async with stepped(app, url, ["default"]) as worker:
        await worker.tick()
    assert calls == [[0, 1, 2]]
