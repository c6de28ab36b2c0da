"""Errors that look like an outage but would recur for ever, and so must count as attempts."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from postroom.storage.drivers.kinds import kinds_of

on_sqlite = pytest.mark.parametrize("kind", kinds_of(sqlite3.Connection), ids=["sqlite"])
on_postgres = pytest.mark.parametrize("kind", kinds_of(psycopg.Connection), ids=["postgres"])


@on_sqlite
async def test_another_file_that_cannot_be_opened(desk, tmp_path):
    with pytest.raises(sqlite3.OperationalError, match="unable to open"):
        async with desk.transaction() as transaction:
            await desk.do(transaction, lambda db: sqlite3.connect(tmp_path / "missing" / "rates.db"))


@on_sqlite
async def test_a_write_to_another_file_that_is_read_only(desk, tmp_path):
    (tmp_path / "rates.db").touch()

    def work(db):
        with closing(sqlite3.connect(f"{(tmp_path / 'rates.db').as_uri()}?mode=ro", uri=True)) as other:
            other.execute("CREATE TABLE rates (n)")

    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        async with desk.transaction() as transaction:
            await desk.do(transaction, work)


@on_postgres
async def test_a_statement_past_the_limit_on_temporary_files(desk):
    limits = "SET LOCAL temp_file_limit = 0; SET LOCAL work_mem = 64"
    with pytest.raises(psycopg.errors.ConfigurationLimitExceeded):
        async with desk.transaction() as transaction:
            await desk.do(transaction, limits, "SELECT * FROM generate_series(1, 100000) ORDER BY 1 DESC")


@on_postgres
async def test_a_statement_that_names_a_missing_file(desk):
    with pytest.raises(psycopg.errors.UndefinedFile):
        async with desk.transaction() as transaction:
            await desk.do(transaction, "COPY notes FROM 'missing-notes.csv'")
