"""G3: deliveries that share a key run in log order, each after the one before has committed."""

import asyncio
import itertools
import random
from collections import Counter

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from postroom import App, Context, Retry
from tests.support.apps import service
from tests.support.apps.service import Work
from tests.support.bus import ONCE, THRICE, Chore, Entered, Job, Ledger, Noted, entries, keys_of, reaches


def assert_one_by_one(key_sets, journal):
    """`journal` has ("start", n) and ("end", n) in order of time."""
    for key in set(itertools.chain(*key_sets)):
        line = [n for n, keys in enumerate(key_sets) if key in keys]
        expected = [(what, n) for n in line for what in ("start", "end")]
        assert [(what, n) for what, n in journal if key in key_sets[n]] == expected, key


async def test_disjoint_orders_overlap_and_overlapping_ones_wait_across_two_workers(app, url, gate):
    @app.handler(keys=keys_of)
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url, concurrency=2) as bus, app.run(url, concurrency=2):
        orders = ["AB", "CD", "BC", "E", "F"]
        ab, cd, bc, _, _ = await bus.send_all(Job(n, list(keys)) for n, keys in enumerate(orders))
        await gate.reached_by(0, 1, 3, 4)  # more than one worker can hold
        gate.release(0, 3, 4)
        await bus.wait(ab)
        gate.release(5)
        await bus.call(Job(5, ["A"]))  # the turns of the first order have been passed on
        [waiting], [running] = await bus.admin.trace(bc), await bus.admin.trace(cd)
        assert (waiting.status, list(waiting.blocked_by)) == ("waiting", [running.id])
        assert 2 not in gate.arrived
        gate.lift()
        assert (await bus.wait(bc)).status == "done"


async def test_an_order_with_many_keys_is_not_overtaken(app, url, gate):
    @app.handler(keys=keys_of)
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url) as bus:
        *_, last = await bus.send_all([Job(0, ["A"]), Job(1, ["A", "B"]), Job(2, ["B"])])
        await reaches(bus, last, "waiting")
        gate.lift()
        await bus.drain()
    assert gate.arrived == [0, 1, 2]


async def test_keys_hold_across_processes(fleet):
    chance = random.Random(3)
    key_sets = [["a"], ["b"], *(chance.sample("abcdefgh", chance.randint(1, 3)) for _ in range(80))]
    await fleet.start(2, concurrency=1)
    async with service.app.connect(fleet.url) as bus:
        receipts = await bus.send_all(Work(n, keys, gated=n < 2) for n, keys in enumerate(key_sets))
        await fleet.has_started(2)
        assert len({line.pid for line in fleet.journal("start")}) == 2
        fleet.open_gate()
        assert {(await bus.wait(each)).status for each in receipts} == {"done"}
        for key in "abcdefgh":
            assert await entries(bus, key) == [n for n, keys in enumerate(key_sets) if key in keys]
    # A start before the commit ahead would have loaded a stale ledger, and shown here as a second run.
    assert_one_by_one(key_sets, [line[:2] for line in fleet.journal("start", "end")])


async def test_a_serial_app_runs_one_delivery_at_a_time_on_all_workers(url):
    app = App("shop", serial=True)
    journal = []

    async def run(n):
        journal.append(("start", n))
        await asyncio.sleep(0)
        journal.append(("end", n))

    @app.handler(keys=keys_of)
    async def job(command: Job):
        await run(command.n)

    @app.handler
    async def note(event: Noted):
        await run(event.n)

    async with app.run(url) as bus, app.run(url):
        await bus.send_all(Job(n, [str(n)]) if n % 2 else Noted(n) for n in range(20))
        await bus.drain()
    assert_one_by_one([["all"]] * 20, journal)


async def test_fixed_keys_run_some_kinds_one_at_a_time_beside_the_others(app, url, gate):
    @app.handler(keys=["books"])
    async def chore(command: Chore):
        await gate.hold(command.n)

    @app.handler(keys=keys_of)
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url) as bus:
        await bus.send_all([Chore(0), Job(1, ["books"]), Chore(2), Job(3), Job(4)])
        await gate.reached_by(0, 3, 4)
        assert sorted(gate.arrived) == [0, 3, 4]
        gate.lift()
        await bus.drain()
    assert gate.arrived[3:] == [1, 2]


async def test_any_text_is_a_key_of_its_own(app, url, gate):
    odd = ["", "a", "A", "a ", "NULL", '{"x",y}', "\\", "é", "\0", "\ud800", "x" * 9000, "x" * 9001]

    @app.handler(keys=lambda job: [odd[job.n % len(odd)]] * 2)
    async def job(command: Job):
        await gate.hold(command.n)

    async with app.run(url, concurrency=30) as bus:
        await bus.send_all(map(Job, range(2 * len(odd))))
        await gate.reached_by(*range(len(odd)))
        assert len(gate.arrived) == len(odd)
        gate.lift()
        await bus.drain()
    assert len(gate.arrived) == 2 * len(odd)


async def test_a_retry_keeps_its_place(app, url):
    runs = []

    @app.handler(keys=keys_of, retry=Retry(3, delay=0.03, factor=1))
    async def job(command: Job, ctx: Context):
        runs.append(command.n)
        assert command.n or ctx.attempt == 3

    async with app.run(url) as bus:
        await bus.send_all(Job(n, ["k"]) for n in range(3))
        await bus.drain()
    assert runs == [0, 0, 0, 1, 2]


async def test_a_dead_letter_lets_go_and_joins_at_the_back_when_retried(app, url, gate):
    faults = [ValueError("broke")]

    @app.handler(keys=keys_of, retry=ONCE)
    async def job(command: Job):
        if faults:
            raise faults.pop()
        await gate.hold(command.n)

    async with app.run(url) as bus:
        first, *_ = await bus.send_all(Job(n, ["k"]) for n in range(3))
        await gate.reached_by(1)
        await bus.admin.retry((await reaches(bus, first, "dead")).id, out_of_order=True)
        await reaches(bus, first, "waiting")
        gate.lift()
        await bus.drain()
    assert gate.arrived == [1, 2, 0]


async def test_with_hold_keys_a_dead_letter_blocks_its_line_until_it_is_settled(app, url):
    broken, done = {0, 2}, []

    @app.handler(keys=keys_of, retry=ONCE, hold_keys=True)
    async def job(command: Job):
        assert command.n not in broken
        done.append(command.n)

    async with app.connect(url) as bus:
        await bus.send_all([*(Job(n, ["k"]) for n in range(4)), Job(9, ["other"])])
        await bus.drain()
        assert done == [9]
        broken.remove(0)
        for settle, expected in [(bus.admin.retry, [9, 0, 1]), (bus.admin.discard, [9, 0, 1, 3])]:
            [dead] = await bus.admin.dead_letters()
            await settle(dead.id)
            await bus.drain()
            assert done == expected


orders = st.lists(
    st.tuples(st.lists(st.sampled_from("abcdef"), max_size=4), st.integers(0, 4), st.booleans()),
    min_size=2,
    max_size=14,
)


def test_random_key_sets_keep_their_order_and_never_deadlock(url):
    rounds = itertools.count()

    async def play(plan):
        app, prefix, journal, runs = App("shop"), f"{next(rounds)}:", [], Counter()
        key_sets = [[prefix + key for key in keys] for keys, _, _ in plan]

        @app.handler(keys=keys_of, retry=THRICE)
        async def job(command: Job, ctx: Context):
            _, pauses, fails_once = plan[command.n]
            runs[command.n] += 1
            if ctx.attempt == 1:
                journal.append(("start", command.n))
            for ledger in (await ctx.load_all(Ledger, command.keys)).values():
                ledger.emit(Entered(command.n))
            await asyncio.sleep(pauses / 1000)
            assert ctx.attempt > fails_once
            journal.append(("end", command.n))

        async with app.run(url, concurrency=2) as one, app.run(url, concurrency=3) as other:
            for n, keys in enumerate(key_sets):
                await (one, other)[n % 2].send(Job(n, keys))
            await one.drain(timeout=20)
            for key in set(itertools.chain(*key_sets)):
                assert await entries(one, key) == [n for n, keys in enumerate(key_sets) if key in keys]
        assert_one_by_one(key_sets, journal)
        assert runs == {n: 1 + fails_once for n, (_, _, fails_once) in enumerate(plan)}

    @settings(
        max_examples=8,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(orders)
    def check(plan):
        asyncio.run(play(plan))

    check()
