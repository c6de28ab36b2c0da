"""Any sequence of calls leaves the bus as it leaves the model."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from postroom import Conflict, NotFound
from postroom.testing import SyncHarness
from tests.properties import ledger
from tests.properties.ledger import Account, Entered, Noted, Order, Statement
from tests.properties.model import HANDLERS, Model
from tests.properties.support import run_machine

ACCOUNTS = ["a", "b", "c"]
ORDERS = ["x", "y", "z"]

works = st.tuples(
    st.sampled_from(list(HANDLERS)),
    st.lists(st.sampled_from(ACCOUNTS), min_size=1, unique=True) | st.just([]),
    st.sampled_from([False, False, False, True]),
    st.sampled_from([0, 3, 0, 1, 2, 4, 6]),
)
picks = st.integers(0, 99)
pure_handlers = st.sampled_from([("post", "note", "Order"), ("post", "hold"), ("hold", "note", "Order"), ()])


class Machine(RuleBasedStateMachine):
    def __init__(self, url):
        super().__init__()
        self.url = url
        self.model = Model()
        self.tags = count()
        self.failures = {}
        self.named = []  # the ids that the sender chose
        self.pruned = set()  # messages and sagas that may be gone
        self.shown = {}  # what the view held when it last ran
        self.stack = ExitStack()

    @initialize(pure=pure_handlers)
    def start(self, pure):
        self.app = ledger.make_app(self.failures, pure)
        self.open(datetime(2200, 1, 1, tzinfo=UTC))  # ahead of the real clock, which `restart` sends by

    def open(self, now):
        self.bus = self.stack.enter_context(
            SyncHarness(self.app, url=self.url, allow_failures=True, start=now)
        )

    def teardown(self):
        self.stack.close()

    def make(self, work):
        kind, accounts, rejects, failures = work
        tag = next(self.tags)
        self.failures[tag] = self.model.failures[tag] = failures
        return kind(tag, accounts, rejects)

    def post(self, message, **options):
        return (self.bus.publish if isinstance(message, Noted) else self.bus.send)(message, **options)

    @rule(work=works, named=st.booleans(), delay=st.sampled_from([0, 0, 1, 2, 5]), at=st.booleans())
    def send(self, work, named, delay, at):
        message = self.make(work)
        options = {"at": self.bus.now + timedelta(seconds=delay)} if at and delay else {"delay": delay}
        if named:
            self.named.append(options.setdefault("id", f"id-{message.tag}"))
        receipt = self.post(message, **options)
        assert not receipt.duplicate
        self.model.send(receipt.id, message, delay)

    @rule(kinds=st.lists(st.sampled_from(list(HANDLERS)), min_size=2, max_size=3), delay=st.integers(1, 2))
    def send_for_one_moment(self, kinds, delay):
        for kind in kinds:
            self.send((kind, ACCOUNTS, False, 0), named=False, delay=delay, at=True)

    @rule(batch=st.lists(works, min_size=2, max_size=5))
    def send_all(self, batch):
        messages = [self.make(work) for work in batch]
        ids = [f"id-{message.tag}" for message in messages]
        assert not any(receipt.duplicate for receipt in self.bus.send_all(messages, ids=ids))
        self.named += ids
        for id, message in zip(ids, messages, strict=True):
            self.model.send(id, message)

    @rule(batch=st.lists(works, min_size=5, max_size=10), kind=st.sampled_from(list(HANDLERS)))
    def send_line(self, batch, kind):
        """Mostly one handler's work on one account, which is long enough for a run if that is pure."""
        line = [
            (
                kind if index % 6 < 5 else own,
                [*dict.fromkeys(["a", *accounts])],
                rejects,
                failures * (index % 3 // 2),
            )
            for index, (own, accounts, rejects, failures) in enumerate(batch)
        ]
        self.send_all(line)

    @precondition(lambda self: self.named)
    @rule(pick=picks, work=works)
    def send_again(self, pick, work):
        id, new = self.named[pick % len(self.named)], self.make(work)
        old = self.model.messages[id]
        assert self.post(old, id=id).duplicate
        with pytest.raises(Conflict):  # and none of the batch is stored
            self.bus.send_all([new, replace(old, tag=-1)], ids=["unused", id])
        with pytest.raises(NotFound):
            self.bus.outcome("unused")

    @precondition(lambda self: self.model.messages)
    @rule(pick=picks)
    def cancel(self, pick):
        ids = [timer.id for timer in self.model.timers if timer.id] + list(self.model.messages)[-1:]
        id = ids[pick % len(ids)]
        assert self.bus.cancel(id) == self.model.cancel(id)

    @rule(seconds=st.integers(1, 4))
    def advance(self, seconds):
        self.bus.advance(seconds)
        self.model.advance(seconds)

    @precondition(lambda self: self.model.dead())
    @rule(pick=picks, retry=st.booleans())
    def settle(self, pick, retry):
        delivery = self.model.dead()[pick % len(self.model.dead())]
        [letter] = [each for each in self.bus.admin.dead_letters() if each.envelope.id == delivery.id]
        if retry:
            self.bus.admin.retry(letter.id, out_of_order=True)
            self.model.retry(delivery)
        else:
            self.bus.admin.discard(letter.id)
            delivery.status = "discarded"
            with pytest.raises((Conflict, NotFound)):
                self.bus.admin.retry(letter.id)

    @rule(name=st.sampled_from([*HANDLERS.values(), "Order", "Statement"]))
    def pause(self, name):
        self.bus.admin.pause(name)
        self.model.paused.add(name)

    @precondition(lambda self: self.model.paused)
    @rule(pick=picks)
    def resume(self, pick):
        name = sorted(self.model.paused)[pick % len(self.model.paused)]
        self.bus.admin.resume(name)
        self.model.paused.remove(name)

    @rule(id=st.sampled_from(ACCOUNTS), stale=st.booleans())
    def edit(self, id, stale):
        tag, version = next(self.tags), len(self.model.accounts[id])
        with ExitStack() as stack:
            if stale:
                stack.enter_context(pytest.raises(Conflict))
            with self.bus.streams.edit(Account, id, expected_version=version + stale) as account:
                account.emit(Entered(tag))
            self.model.accounts[id].append(tag)

    @precondition(lambda self: "Statement" not in self.model.paused)
    @rule()
    def rebuild(self):
        self.bus.admin.rebuild("Statement")

    @rule(
        kinds=st.lists(st.sampled_from([ledger.Open, ledger.Extend, ledger.Pay]), min_size=1, max_size=6),
        order=st.sampled_from(ORDERS),
    )
    def tell_saga(self, kinds, order):
        messages = [kind(order) for kind in kinds]
        for receipt, message in zip(self.bus.send_all(messages), messages, strict=True):
            self.model.send(receipt.id, message)

    @rule()
    def prune(self):
        self.bus.admin.prune(older_than=0)
        model = self.model
        unsettled = {each.id for each in model.dead()}
        finished = {id for id in model.messages if model.outcome(id)} - unsettled
        self.pruned |= finished | {id for id, order in model.orders.items() if order.completed}
        for id in finished:
            if isinstance(model.messages[id], ledger.Post) and id not in self.named:
                with pytest.raises(NotFound):
                    self.bus.outcome(id)

    @rule(meanwhile=st.lists(works, max_size=2))
    def restart(self, meanwhile):
        now = self.bus.now
        self.stack.close()
        if messages := [self.make(work) for work in meanwhile]:
            with self.app.connect_sync(self.url) as sender:
                for receipt, message in zip(sender.send_all(messages), messages, strict=True):
                    self.model.send(receipt.id, message)
        self.open(now)

    @invariant()
    def agrees(self):
        bus, model = self.bus, self.model
        model.run()
        assert self.failures == model.failures
        accounts = {id: bus.streams.load(Account, id).tags for id in (*ACCOUNTS, "echoes")}
        assert sorted(accounts["echoes"]) == sorted(model.accounts["echoes"])
        assert [accounts[id] for id in ACCOUNTS] == [model.accounts[id] for id in ACCOUNTS]

        if "Statement" not in model.paused:
            self.shown = {id: tags for id, tags in accounts.items() if tags}
        assert {each.id: each.tags for each in bus.views.find(Statement)} == self.shown

        dead = sorted((each.envelope.id, each.handler) for each in bus.admin.dead_letters())
        assert dead == sorted((each.id, each.handler) for each in model.dead())

        orders = {each.id: (each.state.steps, each.completed) for each in bus.sagas.find(Order)}
        gone = self.pruned - orders.keys()
        assert orders == {id: (o.steps, o.completed) for id, o in model.orders.items() if id not in gone}

    @rule()
    def read_outcomes(self):
        for id, message in self.model.messages.items():
            if id not in self.pruned:
                outcome = self.bus.outcome(id)
                assert (outcome and outcome.status) == self.model.outcome(id), message
                if outcome and outcome.status == "done" and type(message) in (ledger.Post, ledger.PostOrHold):
                    assert outcome.result == message.tag


def test_the_bus_follows_the_model(new_url):
    run_machine(Machine, new_url, runs=8)
