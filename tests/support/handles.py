"""Every kind of handle behind one interface. Each is used as its own documentation says."""

import asyncio
import inspect
import os
import sqlite3
from contextlib import asynccontextmanager, closing, contextmanager
from unittest import mock

import psycopg
import sqlalchemy
from sqlalchemy import orm
from sqlalchemy.ext import asyncio as async_orm

from tests.support import bus as support

DRIVERS = {
    "sqlite": ["pysqlite", "aiosqlite"],
    "postgresql": ["psycopg", "psycopg2", "psycopg_async", "asyncpg"],
}
ASYNC = {"aiosqlite", "psycopg_async", "asyncpg"}
PLAIN = ["sqlite sqlite3", "sqlite django", "postgresql psycopg", "postgresql async", "postgresql django"]


def _alchemy(*shapes):
    return [f"{store} {shape} {driver}" for store in DRIVERS for driver in DRIVERS[store] for shape in shapes]


KINDS = PLAIN + _alchemy("session", "connection", "scoped")
EACH_DRIVER = PLAIN + _alchemy("session")


async def done(result):
    return await result if inspect.isawaitable(result) else result


class Caller:
    def __init__(self, handle, execute):
        self.handle = handle
        self._execute = execute

    async def execute(self, sql):
        await done(self._execute(sql))

    async def commit(self):
        await done(self.handle.commit())

    async def rollback(self):
        await done(self.handle.rollback())


def path_of(url):
    return url.removeprefix("sqlite:///")


def query(url, sql):
    """The first column, on a connection of its own, so it sees only what is committed."""
    return [row[0] for row in support.sql(url, sql)]


def stored(url):
    return query(url, "SELECT id FROM postroom.messages ORDER BY seq")


@contextmanager
def django_connection(url):
    """Django is set up only meanwhile, so that other tests may give it settings of their own."""
    from django.apps import apps
    from django.conf import UserSettingsHolder, global_settings, settings
    from django.db import connections

    with (
        mock.patch.dict(vars(settings), _wrapped=UserSettingsHolder(global_settings)),
        mock.patch.object(apps, "ready", True),
        mock.patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"),
    ):
        mine = type(connections)({"default": _django_database(url)})
        with (
            mock.patch.dict(vars(connections), vars(mine), clear=True),
            closing(connections["default"]) as own,
        ):
            yield own


def _django_database(url):
    if url.startswith("sqlite"):
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": path_of(url)}
    parts = sqlalchemy.make_url(url)
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": parts.database,
        "USER": parts.username,
        "PASSWORD": parts.password,
        "HOST": parts.host,
        "PORT": parts.port,
    }


@asynccontextmanager
async def open_caller(kind, url, *, autocommit=False):
    _, shape, *driver = kind.split()
    if driver:
        async with _open_alchemy(shape, *driver, url, autocommit) as handle:
            yield Caller(handle, lambda sql: handle.execute(sqlalchemy.text(sql)))
    elif shape == "sqlite3":
        with closing(sqlite3.connect(path_of(url), isolation_level=None if autocommit else "")) as handle:
            yield Caller(handle, handle.execute)
    elif shape == "psycopg":
        with closing(psycopg.connect(url, autocommit=autocommit)) as handle:
            yield Caller(handle, handle.execute)
    elif shape == "async":
        handle = await psycopg.AsyncConnection.connect(url, autocommit=autocommit)
        try:
            yield Caller(handle, handle.execute)
        finally:
            await handle.close()
    else:
        with django_connection(url) as handle:
            handle.set_autocommit(autocommit)
            yield Caller(handle, lambda sql: handle.cursor().execute(sql))


@asynccontextmanager
async def _open_alchemy(shape, driver, url, autocommit):
    address = url.replace("://", f"+{driver}://", 1)
    options = {"isolation_level": "AUTOCOMMIT"} if autocommit else {}
    if driver in ASYNC:
        engine = async_orm.create_async_engine(address, **options)
        sessions = async_orm.async_sessionmaker(engine)
        scoped = async_orm.async_scoped_session(sessions, asyncio.current_task)
    else:
        engine = sqlalchemy.create_engine(address, **options)
        sessions = orm.sessionmaker(engine)
        scoped = orm.scoped_session(sessions)
    handle = (
        await done(engine.connect()) if shape == "connection" else scoped if shape == "scoped" else sessions()
    )
    try:
        yield handle
    finally:
        await done(handle.close())
        await done(engine.dispose())
