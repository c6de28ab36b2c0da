"""Generated workflows give the same result and commands however often their runs are evicted or killed.

Every step and every outside action has a time of its own on the virtual clock, so an undisturbed run has one
possible history. Copies of it then run side by side, each disturbed at other turns.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random
from typing import Any

import pytest

from postroom import App, Bus, Cancelled, Command, Context, Event, Flow, Hold, Reject
from postroom.engine.errors import Postpone
from postroom.testing import Harness
from postroom.workflows.cache import MachineCache
from postroom.workflows.turns import RunTurn
from tests.properties.support import SCALE

START = datetime(2030, 1, 1, tzinfo=UTC)
LEAVES = ["call"] * 5 + ["refused", "sleep", "receive", "receive", "publish", "ask"]
GROUPS = ["sequence", "all", "all", "first", "first", "if", "except", "finally", "child"]


@dataclass
class RunProgram(Command[Any]):
    id: str
    program: list[Any]


@dataclass
class Work(Command[int]):
    run: str
    label: str
    number: int
    is_refused: bool = False


@dataclass
class Noted(Event):
    run: str
    label: str


@dataclass
class Nudged(Event):
    run: str
    number: int


def generate(random, depth, labels):
    """A node is [kind, label, seconds, *children]."""
    kind = random.choice(GROUPS if depth and random.random() < 0.75 else LEAVES)
    size = 0 if kind in LEAVES else {"if": 3, "except": 2, "finally": 2}.get(kind, random.randint(2, 3))
    children = [generate(random, depth - 1, labels) for _ in range(size)]
    return [kind, f"{kind}{next(labels)}", random.randint(1_000, 60_000) / 1000, *children]


def scenario(seed):
    """A program, and what is done to its run from outside: (seconds, action)."""
    random, labels = Random(seed), count()
    program = ["sequence", "root", 0, *(generate(random, 2, labels) for _ in range(3))]
    actions = ["nudge", "nudge", "nudge", "answer", "answer", *["cancel"] * (seed % 3 == 0)]
    return program, [(random.randint(1_000, 120_000) / 1000 + 0.0005, action) for action in actions]


async def interpret(node, flow):
    kind, label, seconds, *children = node
    match kind:
        case "call" | "refused":
            work = Work(flow.id, label, int(seconds * 1000), kind == "refused")
            return await flow.call(work, delay=seconds, undo=lambda got: Work(flow.id, f"undo {label}", got))
        case "sleep":
            await flow.sleep(seconds)
            return flow.now.microsecond // 1000
        case "receive":
            try:
                return (await flow.receive(Nudged, timeout=seconds)).number
            except TimeoutError:
                return "no event"
        case "publish":
            flow.publish(Noted(flow.id, label))
            return await flow.sleep(seconds)
        case "ask":
            return (await flow.ask(Hold(title=label, deadline=seconds * 2), {"run": flow.id})).actor
        case "sequence":
            return [await interpret(child, flow) for child in children]
        case "all":
            return await flow.all([interpret(child, flow) for child in children])
        case "first":
            return await flow.first(*(interpret(child, flow) for child in children))
        case "if":
            seen = await interpret(children[0], flow)
            return [seen, await interpret(children[1 + sum(map(ord, str(seen))) % 2], flow)]
        case "except":
            try:
                return await interpret(children[0], flow)
            except Reject as rejection:
                return [rejection.code, await interpret(children[1], flow)]
        case "finally":
            try:
                return await interpret(children[0], flow)
            except Cancelled:
                flow.publish(Noted(flow.id, f"cancelled {label}"))
                raise
            finally:
                await flow.call(Work(flow.id, label, 0), delay=seconds)
        case "child":
            program = ["sequence", label, 0, *children]
            return await flow.call(RunProgram(f"{flow.id}/{label}", program), delay=seconds)


def make_app(commands, events):
    app = App("programs")

    @app.workflow(by="id", receives={Nudged: "run"}, unread="drop")
    async def run_program(command: RunProgram, flow: Flow) -> Any:
        return await interpret(command.program, flow)

    @app.handler
    async def work(command: Work, ctx: Context) -> int:
        root, _, child = command.run.partition("/")
        commands[root][child].append((command.label, command.number, ctx.now))
        if command.is_refused:
            raise Reject("No.", code=command.label)
        return command.number + 1

    @app.handler
    async def note(event: Noted, ctx: Context) -> None:
        events[event.run.partition("/")[0]].append((event.label, ctx.now))

    return app


async def act(bus, action, run, number):
    if action == "nudge":
        await bus.publish(Nudged(run, number))
    elif action == "cancel":
        await bus.workflows.cancel("programs.run_program", run, reason="Enough.")
    elif items := await bus.worklist.find(workflow_id=run):
        await bus.worklist.complete(min(items, key=lambda item: item.title).id, actor=f"ann{number}")


async def play(url, seeds, *, lives=1):
    """What each run ends with. `seeds` are by run. Each life has a new bus, with nothing in memory."""
    commands, events = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    app, now = make_app(commands, events), START
    scenarios = {run: scenario(seed) for run, seed in seeds.items()}
    script = sorted((at, run, action) for run, (_, own) in scenarios.items() for at, action in own)
    for life in range(lives):
        async with Harness(app, url=url, start=now, allow_failures=True) as bus:
            outside = Bus(bus._runtime)  # it does not wait for rest, so the copies of a run move together
            if life == 0:
                await bus.send_all(RunProgram(run, program) for run, (program, _) in scenarios.items())
            for at, run, action in script[life * len(script) // lives : (life + 1) * len(script) // lives]:
                if ahead := START + timedelta(seconds=at) - bus.now:
                    await bus.advance(ahead)
                await act(outside, action, run, int(at))
            await bus.drain()
            now = bus.now
            if life == lives - 1:
                await bus.advance(timedelta(hours=1))
                assert await bus.worklist.find() == []
                records = {run: await bus.workflows.get("programs.run_program", run) for run in seeds}
    return {
        run: (record.status, record.result, record.calls, dict(commands[run]), sorted(events[run]))
        for run, record in records.items()
    }


def disturb(monkeypatch, plans):
    """`plans` has a fault for some runs, and the number of the turn at which it strikes, or None for all.

    | evict | The run leaves the cache after the turn |
    | kill | The turn runs to its end and is not committed, and the cache is lost |
    | lose | The same, but the cache stays, and is ahead of the store |
    """
    finish, turns, struck = RunTurn.finish, Counter(), set()

    async def disturbed(turn):
        result = await finish(turn)
        run, attempt = turn._id.partition("/")[0], turn._attempt
        if run in plans and attempt.stored.id not in struck:
            fault, point = plans[run]
            turns[run] += 1
            if point in (None, turns[run]):
                struck.add(attempt.stored.id)
                if fault in ("evict", "kill"):
                    attempt.runtime.part(MachineCache).drop(turn._head.run)
                if fault in ("kill", "lose"):
                    raise Postpone("The worker is killed.", 0)
        return result

    monkeypatch.setattr(RunTurn, "finish", disturbed)
    return turns


def check_undos(status, commands):
    """A check of the undisturbed run itself: it undoes exactly what took effect, or nothing."""
    done = [(label, number + 1) for label, number, _ in commands if label.startswith("call")]
    undone = [(label.removeprefix("undo "), number) for label, number, _ in commands if "undo" in label]
    assert sorted(undone) == ([] if status == "completed" else sorted(done))


async def compare(new_url, monkeypatch, seeds, *, single_points, lives):
    monkeypatch.setattr("postroom.workflows.turns._MOST_SENT", 2)  # so that a fan-out is sent in parts
    with monkeypatch.context() as patch:
        turns = disturb(patch, {str(seed): ("none", 0) for seed in seeds})
        expected = await play(new_url(), {str(seed): seed for seed in seeds})
    for status, _, _, commands, _ in expected.values():
        assert status in ("completed", "rejected", "cancelled")
        check_undos(status, commands.get("", []))

    copies = {
        f"{seed} {fault} {point}": (seed, fault, point)
        for seed in seeds
        for fault in ("evict", "kill", "lose")
        for point in [None, *(range(1, turns[str(seed)] + 1) if single_points else ())]
    }
    disturbed = disturb(monkeypatch, {run: (fault, point) for run, (_, fault, point) in copies.items()})
    found = await play(new_url(), {run: seed for run, (seed, _, _) in copies.items()}, lives=lives)
    assert disturbed.keys() == copies.keys()
    for run, (seed, _, _) in copies.items():
        assert found[run] == expected[str(seed)], f"{run}: {scenario(seed)}"
    return {status for status, *_ in expected.values()}


async def test_a_run_that_is_evicted_or_killed_at_every_turn_ends_as_an_undisturbed_one(new_url, monkeypatch):
    statuses = await compare(new_url, monkeypatch, [1, 6, 8], single_points=False, lives=2)
    assert statuses == {"completed", "rejected", "cancelled"}


@pytest.mark.long
@pytest.mark.parametrize("first", range(100, 100 + 40 * SCALE, 10))
async def test_many_programs_with_a_new_bus_again_and_again(new_url, monkeypatch, first):
    await compare(new_url, monkeypatch, range(first, first + 10), single_points=False, lives=10)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(10, 10 + 3 * SCALE))
async def test_one_fault_at_each_turn_in_a_copy_of_its_own(new_url, monkeypatch, seed):
    await compare(new_url, monkeypatch, [seed], single_points=True, lives=1)
