import asyncio
import sqlite3
from contextlib import closing, suppress

import pytest

from postroom import ConfigurationError
from postroom.storage.drivers.kinds import kinds_of
from postroom.storage.opening import open_database
from tests.storage.drivers.handles.conftest import query


@pytest.fixture
def kind():
    return kinds_of(sqlite3.Connection)[0]


async def test_the_write_lock_is_held_from_the_start(desk):
    async with desk.transaction():
        other = sqlite3.connect(desk.database.path, timeout=0)
        with closing(other), pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN IMMEDIATE")


async def test_a_script_stays_in_the_transaction(desk):
    script = """
        CREATE TABLE texts (text);  -- a comment; with a semicolon
        CREATE TRIGGER t AFTER INSERT ON texts BEGIN INSERT INTO notes VALUES (length(new.text)); END;
        INSERT INTO texts VALUES ('a;b')
    """
    with pytest.raises(ZeroDivisionError):
        async with desk.transaction() as transaction:
            await desk.do(transaction, lambda db: db.cursor().executescript(script), lambda db: 1 / 0)
    assert await desk.notes() == []
    async with desk.transaction() as transaction:
        await desk.do(transaction, lambda db: db.executescript(script))
    assert await desk.notes() == [3]


async def test_nothing_is_written_after_a_swallowed_error_that_rolled_back(desk):
    def work(db):
        for n in (1, 1, 2):
            with suppress(sqlite3.Error):
                db.execute("INSERT OR ROLLBACK INTO notes VALUES (?)", [n])

    with pytest.raises(ConfigurationError, match="after the transaction had ended"):
        async with desk.transaction() as transaction:
            await desk.do(transaction, work)
    assert await desk.notes() == []


async def test_a_second_connection_that_meets_our_lock_is_no_outage(desk):
    def work(db):
        with closing(sqlite3.connect(desk.database.path, timeout=0)) as other:
            other.execute("INSERT INTO notes VALUES (1)")

    with pytest.raises(sqlite3.OperationalError, match="locked"):
        async with desk.transaction() as transaction:
            await desk.do(transaction, work)


async def test_a_write_through_a_bus_from_inside_raises(desk, kind_url):
    async with open_database(kind_url) as second:
        for database in (desk.database, second):
            with pytest.raises(ConfigurationError, match="SQLite has one writer"):
                async with desk.transaction() as transaction:
                    await transaction.run_user_code(lambda d=database: d.execute(query("DELETE FROM notes")))


async def test_transactions_back_to_back_let_other_writers_in(desk, kind_url):
    async def hog():
        while True:
            async with desk.transaction() as transaction:
                await transaction.run_user_code(lambda: asyncio.sleep(0.02))

    async with open_database(kind_url) as second:
        task = asyncio.create_task(hog())
        async with asyncio.timeout(60):
            for n in range(20):
                await (second if n % 2 else desk.database).execute(
                    query("INSERT INTO notes VALUES (:n)"), n=n
                )
        assert task.cancel()
        await asyncio.wait([task])
    assert await desk.notes() == list(range(20))
