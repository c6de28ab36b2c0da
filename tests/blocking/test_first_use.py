import sqlite3
from contextlib import closing
from dataclasses import dataclass

import pytest
import sqlalchemy
from sqlalchemy.orm import Session

from postroom import App, ConfigurationError, Event, Unavailable
from tests.support.apps.bank import Account, make_app
from tests.support.timings import set_timings


@dataclass
class Placed(Event):
    order: str


def shop(seen):
    app = App("shop")

    @app.handler
    def note(event: Placed) -> None:
        seen.append(event.order)

    return app


@pytest.fixture
def path(tmp_path):
    return tmp_path / "shop.db"


@pytest.fixture
def db(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE orders (id)")
        yield db


@pytest.mark.parametrize("first_ends", ["commit", "rollback"])
@pytest.mark.parametrize("has_tables", [False, True])
@pytest.mark.parametrize("connect", [App.connect_sync, App.run_sync])
def test_a_first_call_joins_a_transaction_that_holds_the_lock(path, db, connect, has_tables, first_ends):
    url, seen = f"sqlite:///{path}", []
    if has_tables:
        with App("shop").connect_sync(url):
            pass
    with closing(connect(shop(seen), url)) as bus:
        db.execute("INSERT INTO orders VALUES ('A')")
        bus.publish(Placed("A1"), using=db)
        bus.publish(Placed("A2"), using=db)
        getattr(db, first_ends)()
        with db:
            db.execute("INSERT INTO orders VALUES ('B')")
            last = bus.publish(Placed("B"), using=db)

    with shop(seen).run_sync(url) as bus:
        bus.wait(last)
        bus.drain()
    kept = first_ends == "commit"
    assert sorted(seen) == ["A1", "A2"] * kept + ["B"]
    assert db.execute("SELECT id FROM orders").fetchall() == [("A",)] * kept + [("B",)]


def test_the_event_is_handled_though_its_bus_never_finished_connecting(path, db):
    url, seen = f"sqlite:///{path}", []
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with Session(engine) as session, session.begin(), closing(shop(seen).connect_sync(url)) as bus:
        session.execute(sqlalchemy.text("INSERT INTO orders VALUES ('A')"))
        receipt = bus.publish(Placed("A"), using=session)

    with shop(seen).run_sync(url) as bus:
        bus.wait(receipt)
    assert seen == ["A"]


def test_other_calls_in_that_transaction_do_not_wait_for_ever(path, db, monkeypatch):
    with closing(shop([]).run_sync(f"sqlite:///{path}")) as bus:
        db.execute("BEGIN IMMEDIATE")
        receipt = bus.publish(Placed("A"), using=db)
        with monkeypatch.context() as patch, pytest.raises(Unavailable, match="after the transaction"):
            set_timings(bus._connection, patch, open_timeout=0.1)
            bus.outcome(receipt)
        db.commit()
        assert bus.wait(receipt).status == "done"


def test_nothing_is_set_up_in_another_database(path, db):
    db.execute("BEGIN IMMEDIATE")
    with (
        closing(sqlite3.connect(":memory:")) as other,
        closing(shop([]).connect_sync(f"sqlite:///{path}")) as bus,
    ):
        with pytest.raises(ConfigurationError, match="a database in memory"):
            bus.publish(Placed("A"), using=other)
        assert other.execute("SELECT name FROM sqlite_master").fetchall() == []
        db.rollback()


def test_a_first_call_may_edit_an_aggregate(path, db):
    with closing(make_app().connect_sync(f"sqlite:///{path}")) as bus:
        db.execute("BEGIN IMMEDIATE")
        for amount in (1, 2):
            with bus.streams.edit(Account, "a", using=db) as account:
                account.deposit(amount)
        db.commit()
        assert bus.streams.load(Account, "a").balance == 3
