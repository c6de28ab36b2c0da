import inspect
from contextlib import aclosing

import pytest

from postroom.storage.drivers.kinds import KINDS
from postroom.storage.drivers.pool import HandlePool
from postroom.storage.opening import open_database
from postroom.storage.queries import Query
from postroom.threads import Threads


def query(sql):
    return Query("it", {"it": {None: sql}})


class Desk:
    """A database with the table `notes`, and handles of one kind to it."""

    def __init__(self, database, handles, kind):
        self.database, self.handles, self.kind = database, handles, kind

    def transaction(self, idle_timeout=30):
        return self.handles.transaction(self.kind, idle_timeout)

    async def do(self, transaction, *steps):
        """Runs statements, or functions of the handle, as user code would."""

        async def work():
            for step in steps:
                call = step if callable(step) else lambda db, step=step: db.execute(step)
                result = await self.call(transaction, call)
            return result

        return await transaction.run_user_code(work)

    async def call(self, transaction, function):
        if "def" in self.kind.functions:
            return await transaction.in_thread(function, transaction.handle)
        result = function(transaction.handle)
        return await result if inspect.isawaitable(result) else result

    async def notes(self):
        return [n for (n,) in await self.database.fetch(query("SELECT n FROM notes ORDER BY n"))]


@pytest.fixture(params=KINDS, ids=lambda kind: kind.name)
def kind(request):
    return request.param


@pytest.fixture
def kind_url(request, kind):
    return request.getfixturevalue(f"{kind.dialect}_url")


@pytest.fixture
async def desk(kind, kind_url):
    async with (
        open_database(kind_url) as database,
        aclosing(HandlePool(database, lambda: Threads(linger=None))) as handles,
    ):
        await database.execute(query("CREATE TABLE notes (n integer PRIMARY KEY)"))
        yield Desk(database, handles, kind)
