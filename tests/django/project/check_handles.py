"""Runs under pytest-django, in the process that tests/django/test_projects.py starts."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.connection import ConnectionProxy
from ledger.handlers import CountAsync, Write, Written
from ledger.models import Entry

from postroom import (
    App,
    Command,
    ConfigurationError,
    Context,
    Failed,
    Hold,
    Reject,
    Retry,
    RoutingSlip,
    Saga,
    starts,
)
from postroom.django import bus, database_url, disconnect, testing
from postroom.testing import SyncHarness
from tests.support.bus import Entered, Ledger

app = None


@dataclass
class Run(Command):
    pass


@pytest.fixture
def running(transactional_db, settings, monkeypatch):
    def running(new):
        monkeypatch.setitem(globals(), "app", new)
        settings.POSTROOM_APP = f"{__name__}:app"
        return testing.harness(allow_failures=True)

    return running


@pytest.fixture
def run(running):
    """Runs `body(db)` in a handler that has written the entry "first"."""

    def run(body):
        new = App("once")

        @new.handler(retry=Retry(attempts=1))
        def handle(command: Run, db: BaseDatabaseWrapper):
            add("first")
            body(db)

        with running(new) as harness:
            harness.call(Run())

    return run


def add(text, **fields):
    return Entry.objects.create(text=text, **fields)


def texts():
    return list(Entry.objects.order_by("id").values_list("text", flat=True))


def test_the_orm_works_as_anywhere(run):
    def body(db):
        made = add("second", data={"a": [1]})
        found = Entry.objects.select_for_update().get(text__regex="^s", made_at__year=made.made_at.year)
        assert (found.data, found.made_at) == ({"a": [1]}, made.made_at)
        assert len(list(Entry.objects.iterator())) == 2
        with db.cursor() as cursor:
            cursor.execute("UPDATE ledger_entry SET text = %s WHERE id = %s", ["raw", made.id])

    run(body)
    assert texts() == ["first", "raw"]


def test_atomic_nests_and_on_commit_follows_the_commit(run, caplog):
    def body(db):
        with suppress(IntegrityError), transaction.atomic():
            add("undone")
            transaction.on_commit(lambda: add("hook of undone"))
            add(None)
        with transaction.atomic():
            transaction.on_commit(lambda: 1 / 0)
            transaction.on_commit(lambda: add(f"hook {connection.in_atomic_block}"))
            add("kept")

    run(body)
    assert texts() == ["first", "kept", "hook False"]
    assert "on_commit callback" in caplog.text


@pytest.mark.parametrize(("error", "seen"), [(ValueError("no"), Failed), (Reject("no"), Reject)])
def test_an_error_undoes_writes_and_hooks(run, error, seen):
    def body(db):
        transaction.on_commit(lambda: add("hook"))
        raise error

    with pytest.raises(seen, match="no"):
        run(body)
    assert texts() == []


@pytest.mark.parametrize(
    ("deed", "words"),
    [
        (lambda db: db.commit(), "called commit"),
        (lambda db: transaction.rollback(), "called rollback"),
        (lambda db: connection.close(), "called close"),
        (lambda db: db.cursor().execute("COMMIT"), "COMMIT|ended the transaction"),
        (lambda db: add(None), "went on after"),
        (lambda db: transaction.set_rollback(True), "set_rollback"),
        (lambda db: transaction.atomic().__enter__(), "block open"),
    ],
)
def test_a_misuse_fails_even_if_its_error_is_swallowed(run, deed, words):
    def body(db):
        with suppress(Exception):
            deed(db)

    with pytest.raises(Failed, match=words):
        run(body)
    assert texts() == []


def test_a_deferred_constraint_fails_the_attempt(run):
    with pytest.raises(Failed, match=r"(?i)foreign key"):
        run(lambda db: add("orphan", parent_id=10**6))
    assert texts() == []


@dataclass
class Opened(Saga):
    @starts(by="text")
    def open(self, event: Written, db: ConnectionProxy):
        add("saga")


def test_sagas_activities_and_projections_write(running):
    new = App("all")
    new.saga(Opened)
    rows = new.projection("rows")

    @new.activity("app://stamp")
    def stamp(document: dict, db: BaseDatabaseWrapper):
        add("activity")

    @rows.reset
    def reset(db: BaseDatabaseWrapper):
        Entry.objects.filter(text="projection").delete()

    @rows.on
    def project(event: Written, db: BaseDatabaseWrapper):
        add("projection")

    with running(new) as harness:
        harness.publish(Written("a"))
        harness.slips.start({}, RoutingSlip([stamp]))
    assert sorted(texts()) == ["activity", "projection", "saga"]


@pytest.mark.parametrize("time", [1, 2])
def test_each_harness_starts_empty(transactional_db, time):
    with testing.harness() as harness:
        bus.send(Write("a"), id="the same")
        assert harness.call(CountAsync()) == 2
    assert texts() == ["a", "echo a"]


@pytest.mark.parametrize("options", [{}, {"using": connection}])
def test_a_rollback_takes_the_message_with_it(transactional_db, options):
    with testing.harness() as harness:
        with transaction.atomic():
            bus.send(Write("kept"), **options)
            with suppress(KeyError), transaction.atomic():
                bus.send(Write("undone"), **options)
                raise KeyError
        harness.drain()
    assert texts() == ["kept", "echo kept"]


def test_every_write_that_can_join_does(running):
    new = App("joins")

    @new.activity("app://ask")
    def ask(document: dict):
        return Hold()

    def write(through):
        through.publish(Written("a"))
        through.send_all([Written("b")])
        through.slips.start({}, RoutingSlip([ask]))
        through.worklist.complete(item.id, actor="ann")
        through.schedules.set("new", Written("c"), every=60, missed="skip")
        through.schedules.delete("old")
        with through.streams.edit(Ledger, "a") as ledger:
            ledger.emit(Entered(1))

    def state():
        harness.drain()
        items = [each.id for each in bus.worklist.find()]
        return (
            len(harness.messages(Written)),
            len(items),
            item.id in items,
            bus.streams.load(Ledger, "a").version,
            [each.name for each in bus.schedules.find()],
        )

    with running(new) as harness:
        bus.slips.start({}, RoutingSlip([ask]))
        bus.schedules.set("old", Written("c"), every=60, missed="skip")
        [item] = bus.worklist.find()
        for through in bus, harness:
            with transaction.atomic():
                write(through)
                transaction.set_rollback(True)
        assert state() == (0, 1, True, 0, ["old"])
        with transaction.atomic():
            write(bus)
        assert state() == (2, 1, False, 1, ["new"])


def test_what_cannot_join_is_refused_at_once_and_reads_go_on(transactional_db):
    with testing.harness() as harness:
        receipt = bus.send(Write("a"))
        with transaction.atomic():
            add("locks")
            for wait in (lambda: bus.call(Write("b")), lambda: bus.wait(receipt), bus.drain, harness.drain):
                with pytest.raises(ConfigurationError, match=r"cannot wait .*non_atomic_requests"):
                    wait()
            for write in (
                lambda: bus.cancel(receipt),
                lambda: bus.admin.pause("ledger.write"),
                lambda: bus.worklist.claim("a", actor="ann"),
                lambda: bus.schedules.trigger("a"),
                lambda: bus.streams.update(Ledger, "a", print),
            ):
                with pytest.raises(ConfigurationError, match=r"cannot join .*on_commit"):
                    write()
            assert bus.outcome(receipt).status == "done"
            assert (bus.schedules.get("a"), bus.schedules.find()) == (None, [])
            transaction.on_commit(partial(bus.call, Write("c")))
    assert texts() == ["a", "echo a", "locks", "c", "echo c"]


def test_the_harness_waits_for_no_handler_inside_a_transaction(transactional_db):
    with testing.harness() as harness:
        database = harness._harness._runtime.database

        def news_of_an_earlier_commit(execute, *args):
            database.appends += 1
            return execute(*args)

        with transaction.atomic(), connection.execute_wrapper(news_of_an_earlier_commit):
            add("locks")
            with bus.streams.edit(Ledger, "a") as ledger:
                add("in the block")
                ledger.emit(Entered(1))
        assert bus.streams.load(Ledger, "a").version == 1


def test_a_send_joins_while_autocommit_is_off(transactional_db):
    with testing.harness() as harness:
        transaction.set_autocommit(False)
        try:
            bus.send(Write("undone"))
        finally:
            transaction.rollback()
            transaction.set_autocommit(True)
        harness.drain()
    assert texts() == []


def test_a_send_joins_the_transaction_of_a_handler(running):
    new = App("nested")

    @new.handler(retry=Retry(attempts=2))
    def handle(command: Run, db: BaseDatabaseWrapper, ctx: Context):
        bus.publish(Written(str(ctx.attempt)))
        assert ctx.attempt == 2

    with running(new) as harness:
        harness.call(Run())
        assert harness.messages(Written) == [Written("2")]


def test_a_projection_cannot_send_through_its_transaction(running):
    new = App("resends")
    rows, refusals = new.projection("rows"), []

    @rows.reset
    def reset(db: BaseDatabaseWrapper): ...

    @rows.on
    def project(event: Written, db: BaseDatabaseWrapper):
        with pytest.raises(ConfigurationError) as refusal:
            bus.publish(Entered(1))
        refusals.append(refusal)

    with running(new) as harness:
        harness.publish(Written("a"))
        assert (len(refusals), harness.messages(Entered)) == (1, [])


def test_the_bus_is_on_the_test_database(transactional_db):
    bus.send(Write("a"))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT count(*) FROM postroom{'_' if connection.vendor == 'sqlite' else '.'}messages"
        )
        assert cursor.fetchone() == (1,)
    disconnect()
    assert "test_" in database_url()


def test_a_test_in_a_transaction_is_told_the_fix(db):
    with pytest.raises(ConfigurationError, match="transactional_db in place of db"), testing.harness():
        pass


def test_a_bus_on_another_database_is_refused(transactional_db):
    from ledger.handlers import app

    with (
        pytest.raises((Failed, ConfigurationError), match=r"not in settings\.DATABASES"),
        SyncHarness(app) as other,
    ):
        other.send(Write("a"))
    assert texts() == []
