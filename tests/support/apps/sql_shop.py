"""Handlers for any kind of handle. Run as a module, it is a worker that takes URL STYLE LEASE MOMENT."""

import asyncio
import inspect
import os
import signal
import sqlite3
import sys
from dataclasses import dataclass
from pathlib import Path

import psycopg
from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from postroom import App, Context
from postroom.storage.drivers.pool import HandlePool
from tests.support.bus import ONCE, Job, Noted, direct

STYLES = {
    "driver": (sqlite3.Connection | psycopg.Connection, False),
    "async driver": (sqlite3.Connection | psycopg.AsyncConnection, True),
    "Session": (Session, False),
    "AsyncSession": (AsyncSession, True),
}


class Base(DeclarativeBase):
    pass


class Item(Base):
    __tablename__ = "items"
    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: os.urandom(8).hex())
    n: Mapped[int]


def add(db, n):
    """A Session is left to flush."""
    if isinstance(db, Session | AsyncSession):
        return db.add(Item(n=n))
    return sql(db, f"INSERT INTO items VALUES ('{os.urandom(8).hex()}', {n})")


def sql(db, statement):
    return db.execute(text(statement) if isinstance(db, Session | AsyncSession) else statement)


@dataclass
class Shop:
    url: str
    style: str

    def __post_init__(self):
        self.app = App("shop")
        self.annotation, self.is_async = STYLES[self.style]

    def handler(self, **options):
        """Makes a handler of Job from a generator, which yields whatever may have to be awaited."""

        def register(steps):
            def blocking(job: Job, db: self.annotation, ctx: Context):
                for _ in steps(job, db, ctx):
                    pass

            async def awaiting(job: Job, db: self.annotation, ctx: Context):
                running = steps(job, db, ctx)
                for step in running:
                    while inspect.isawaitable(step):
                        try:
                            step = await step
                        except Exception as error:
                            step = running.throw(error)

            function = awaiting if self.is_async else blocking
            self.app.handler(name="work", **{"retry": ONCE, **options})(function)

        return register

    def until(self, event):
        return asyncio.to_thread(event.wait, 60) if self.is_async else event.wait(60)

    def run(self, *statements):
        with direct(self.url) as connection:
            for statement in statements:
                cursor = connection.execute(statement)
            return [row[0] for row in cursor] if cursor.description else None

    def create(self):
        self.run("DROP TABLE IF EXISTS items", "CREATE TABLE items (id text PRIMARY KEY, n integer NOT NULL)")

    def items(self):
        return self.run("SELECT n FROM items ORDER BY n")

    def noted(self):
        table = "postroom_messages" if self.url.startswith("sqlite") else "postroom.messages"
        return self.run(f"SELECT count(*) FROM {table} WHERE name LIKE '%Noted'")[0]

    def stock(self, then=lambda: None):
        @self.handler()
        def work(job, db, ctx):
            yield add(db, job.n)
            yield sql(db, "SELECT 1")
            if isinstance(db, Session | AsyncSession):
                yield db.flush()
            ctx.publish(Noted(job.n))
            then()


async def main(url, style, lease, moment):
    def strike(now):
        if moment.endswith(now) and not Path("struck").exists():
            Path("struck").touch()
            os.kill(os.getpid(), signal.SIGSTOP if moment.startswith("frozen") else signal.SIGKILL)

    async def commit(*args, real=HandlePool.commit):
        strike("before COMMIT")
        await real(*args)
        strike("after COMMIT")

    HandlePool.commit = commit
    shop = Shop(url, style)
    shop.stock(lambda: strike("in the handler"))
    async with shop.app.run(url, lease=float(lease)):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
