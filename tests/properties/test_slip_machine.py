"""Any sequence of calls leaves slips and their work items as it leaves a model of them."""

from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, rule

from postroom import App, Conflict, Hold, Reject, RoutingSlip
from postroom.testing import SyncHarness
from tests.properties.support import run_machine

PATIENCE = 3  # seconds until a work item's deadline

app = App("office")


@dataclass
class File:
    stamps: list[str] = field(default_factory=list)


@dataclass
class Verdict:
    fine: bool


@app.activity("app://stamp")
async def stamp(file: File) -> None:
    file.stamps.append("stamp")


@stamp.undo
async def unstamp(file: File) -> None:
    file.stamps.append("undo stamp")


@app.activity("app://refuse")
async def refuse(file: File) -> None:
    file.stamps.append("refuse")  # so that there is something to roll back
    raise Reject("no")


@app.activity("app://ask")
async def ask(file: File) -> Hold:
    return Hold(Verdict, deadline=PATIENCE)


@ask.answered
async def answered(file: File, answer: Verdict) -> None:
    file.stamps.append("ask")
    if not answer.fine:
        raise Reject("again")


@ask.undo
async def unask(file: File) -> None:
    file.stamps.append("undo ask")


@dataclass(eq=False)
class Slip:
    """What the docs say that a slip does."""

    id: str
    ahead: list[str]
    stamps: list[str] = field(default_factory=list)
    status: str = "running"
    failure: str | None = None
    patience: int = 0
    claimed_by: str | None = None
    item: str | None = None  # the last work item that was seen

    def travel(self):
        self.claimed_by = None
        while self.ahead[:1] == ["stamp"]:
            self.stamps.append(self.ahead.pop(0))
        if not self.ahead:
            self.status = "completed"
        elif self.ahead[0] == "refuse":
            self.fail("rejected")
        else:
            self.status, self.patience = "held", PATIENCE

    def fail(self, kind):
        self.status, self.failure = "failed", kind
        self.stamps += [f"undo {name}" for name in reversed(self.stamps)]

    def is_open_to(self, actor):
        return self.status == "held" and self.claimed_by in (None, actor)


routes = st.lists(st.sampled_from(["ask", "stamp", "ask", "stamp", "refuse"]), min_size=1, max_size=5)
actors = st.sampled_from(["ann", "bob"])


def uris(names):
    return [f"app://{name}" for name in names]


def conflict_unless(allowed):
    return nullcontext() if allowed else pytest.raises(Conflict)


class Machine(RuleBasedStateMachine):
    slips = Bundle("slips")
    asked = Bundle("asked")  # those that have had a work item

    def __init__(self, url):
        super().__init__()
        self.url = url
        self.model = {}
        self.stack = ExitStack()
        self.open(datetime(2200, 1, 1, tzinfo=UTC))

    def open(self, now):
        self.bus = self.stack.enter_context(SyncHarness(app, url=self.url, allow_failures=True, start=now))

    def teardown(self):
        self.stack.close()

    @rule(target=slips, names=routes, twice=st.booleans())
    def start(self, names, twice):
        slip = Slip(f"slip-{len(self.model)}", list(names))
        for again in range(1 + twice):
            assert self.bus.slips.start(File(), RoutingSlip(uris(names)), id=slip.id).duplicate == again
        self.model[slip.id] = slip
        slip.travel()
        return slip

    @rule(targets=(slips, asked), names=routes)
    def start_held(self, names):
        return self.start(["stamp", "ask", *names], twice=False)

    @rule(slip=asked, actor=actors)
    def claim(self, slip, actor):
        with conflict_unless(slip.is_open_to(actor)):
            self.bus.worklist.claim(slip.item, actor=actor)
            slip.claimed_by = actor
        with pytest.raises(Conflict):
            self.bus.worklist.claim(slip.item, actor="cy")

    @rule(slip=asked, actor=actors, fine=st.booleans())
    def complete(self, slip, actor, fine):
        if actor == "ann":  # a claim is optional
            self.claim(slip, actor)
        with conflict_unless(slip.is_open_to(actor)):
            self.bus.worklist.complete(slip.item, Verdict(fine), actor=actor)
            if fine:
                slip.stamps.append(slip.ahead.pop(0))
                slip.travel()

    @rule(slip=asked, actor=actors)
    def fail(self, slip, actor):
        with conflict_unless(slip.is_open_to(actor)):
            self.bus.worklist.fail(slip.item, reason="no", actor=actor)
            slip.fail("rejected")

    @rule(slip=slips)
    def cancel(self, slip):
        with conflict_unless(slip.status != "completed"):
            self.bus.slips.cancel(slip.id, reason="no")
        if slip.status == "held":
            slip.fail("cancelled")

    @rule(slip=slips, names=routes)
    def revise(self, slip, names):
        with conflict_unless(slip.status == "held"):
            self.bus.slips.revise(slip.id, uris(names))
            slip.ahead = list(names)
            slip.travel()
            with pytest.raises(Conflict):  # its item was withdrawn
                self.bus.worklist.complete(slip.item, Verdict(True), actor="ann")

    @rule(seconds=st.integers(1, 2))
    def advance(self, seconds):
        self.bus.advance(seconds)
        for slip in self.model.values():
            slip.patience -= seconds
            if slip.status == "held" and slip.patience <= 0:
                slip.fail("deadline")

    @rule()
    def restart(self):
        now = self.bus.now
        self.stack.close()
        self.open(now)

    @invariant()
    def agrees(self):
        assert {
            each.id: (each.status, each.document["stamps"], each.failure and each.failure.kind)
            for each in self.bus.slips.find()
        } == {id: (each.status, each.stamps, each.failure) for id, each in self.model.items()}
        items = self.bus.worklist.find()
        held = [(id, each.claimed_by) for id, each in self.model.items() if each.status == "held"]
        assert sorted((each.slip_id, each.claimed_by) for each in items) == sorted(held)
        for each in items:
            self.model[each.slip_id].item = each.id


def test_slips_follow_the_model(new_url):
    run_machine(Machine, new_url, runs=5)
