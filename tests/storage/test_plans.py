"""G11: a plan that is made for tiny tables, and then kept, must not read a whole one."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import pytest

from postroom import Command, Context, Retry, Saga, handles, starts
from postroom.storage.bounds import BATCH
from postroom.storage.postgres.connections import Server
from tests.support.bus import Chore, Entered, Job, Ledger, Noted, direct, keys_of

pytestmark = pytest.mark.no_schema  # dead rows of earlier tests would change the plans

GROWING = {
    "messages",
    "unnumbered_messages",
    "delayed_messages",
    "log",
    "deliveries",
    "key_queue",
    "released_keys",
    "process_states",
    "unstarted_commands",
    "named_timers",
    "cancellations",
    "routed_ahead",
}
# What a search of an index must name, if that is more than its first column.
NARROWED_BY = {
    "key_queue_pkey": ["key", "place"],
    "process_states_pkey": ["collection", "id"],
    "process_states_by_status": ["status"],
}
EXPLAINING = """
    LOAD 'auto_explain';
    SET auto_explain.log_min_duration = 0; SET auto_explain.log_nested_statements = on;
    SET auto_explain.log_format = json; SET auto_explain.log_level = notice; SET log_min_messages = error"""


@dataclass
class Start(Command):
    n: int


@dataclass
class Load(Command):
    n: int


@dataclass
class Step(Command):
    n: int


@dataclass
class Early(Command):
    n: int


@dataclass
class Relay(Command):
    n: int


@pytest.fixture
def plans(monkeypatch):
    """Of the statements inside functions. Others are planned anew each time."""
    found, connect = [], Server.connect

    async def explaining(server):
        connection = await connect(server)
        connection.add_notice_handler(lambda notice: notice.context and found.append(notice.message_primary))
        await connection.execute(EXPLAINING)
        return connection

    monkeypatch.setattr(Server, "connect", explaining)
    return found


def wide_scans(node, leaders, *, limited=False):
    """Under a LIMIT, an index is read only at its head."""
    index, condition = node.get("Index Name"), node.get("Index Cond", "")
    if node.get("Relation Name") in GROWING and node["Node Type"] not in ("ModifyTable", "Tid Scan"):
        columns = NARROWED_BY.get(index) or [leaders.get(index, "no index")]
        if not (index and limited) and not all(re.search(rf'[(\["]{c}\b', condition) for c in columns):
            yield f"{node['Node Type']} of {index or node['Relation Name']} {condition}"
    for child in node.get("Plans", ()):
        yield from wide_scans(child, leaders, limited=node["Node Type"] == "Limit")


@pytest.fixture(autouse=True)
def _shop(app, caplog):
    caplog.set_level("CRITICAL", "postroom")

    @app.handler(keys=keys_of, retry=Retry(2, delay=0.01), hold_keys=True)
    async def job(command: Job, ctx: Context):
        assert command.n >= 0 and ctx.attempt > 1
        (await ctx.load(Ledger, "l")).emit(Entered(command.n))

    @app.handler(batch=3, batch_wait=0.02, keys=["loads"], retry=Retry(2, delay=0.01))
    async def load(commands: list[Load], ctx: Context):
        assert commands[0].n or ctx.attempt > 1

    @app.handler(keys=lambda command: [f"line:{command.n % 2}", f"line:{command.n % 3}"], pure=True)
    async def step(command: Step): ...

    @app.handler(keys=["relay"], pure=True)
    async def relay(command: Relay, ctx: Context):
        await ctx.load(Ledger, "unwritten")
        if command.n:
            ctx.send(Relay(command.n - 1))

    @app.saga
    @dataclass
    class Trip(Saga):
        @starts(by="n")
        async def start(self, command: Start, ctx: Context):
            ctx.timeout(Noted(), delay=3600 if command.n else 0.01)

        @handles(by="n", wait=60)
        async def early(self, command: Early):
            self.complete()

        @handles
        async def expire(self, event: Noted): ...


@pytest.fixture(params=[None, 0, 1, 30], ids=["never", "empty", "one", "few"])
def analyse(request, app):
    """When the tables hold so many rows, or never."""

    async def analyse(url):
        async with app.connect(url) as bus:
            count = request.param or 0
            await bus.send_all(each for n in range(count) for each in (Job(-1, ["hot"]), Start(10 + n)))
            await bus.drain()
        if request.param is not None:
            with direct(url) as connection:
                connection.execute("VACUUM")
                connection.execute("ANALYZE")

    return analyse


async def work(app, url):
    async with app.run(url) as bus:
        await bus.call(Relay(2))
        await bus.send_all([Job(1, ["a", "b"]), Job(2, ["b"]), Early(1), Start(1), Start(0)], ids=[*"vwxyz"])
        await bus.send(Start(0), id="z")
        await bus.send_all(Start(n) for n in range(100, 200))
        await bus.send_all([*map(Load, range(7)), *map(Step, range(30))])
        for delay in (60, 0, 0):
            await bus.send(Start(2), timer="t", timer_cap=0, delay=delay, expires=60)
        await bus.send(Start(3), expires=0)
        await bus.abort(await bus.send(Start(4), delay=60))
        await bus.abort(await bus.send(Early(5)))
        await bus.send_all([*[Chore()] * (2 * BATCH + 1), Start(6)])  # the last is routed ahead
        await bus.drain()


async def test_no_plan_for_a_message_reads_a_whole_table_or_line(app, postgres_url, plans, analyse):
    await analyse(postgres_url)
    with direct(postgres_url) as connection:
        leaders = connection.execute(
            "SELECT c.relname, substring(pg_get_indexdef(c.oid, 1, true) FROM '\\w+') FROM pg_class c"
            " WHERE relkind = 'i' AND relnamespace = 'postroom'::regnamespace"
        )
        leaders = dict(leaders.fetchall())
    assert {f"{table}_pkey" for table in GROWING} | NARROWED_BY.keys() <= leaders.keys()
    plans.clear()
    await work(app, postgres_url)

    explained = [json.loads(text[text.index("{") :]) for text in plans if text.startswith("duration")]
    assert len(explained) > 50
    assert any("per_range" in each["Query Text"] for each in explained)  # it has read a backlog
    assert any("upcoming" in each["Query Text"] for each in explained)  # and recorded follow-ups
    wide = {
        (" ".join(each["Query Text"].split())[:60], scan)
        for each in explained
        for scan in wide_scans(each["Plan"], leaders)
    }
    assert not wide, "\n".join(map(str, sorted(wide)))


async def test_on_sqlite_statistics_change_no_plan(app, sqlite_url, analyse, monkeypatch):
    """Without them SQLite takes every table to be large."""
    with direct(sqlite_url) as connection:
        connection.execute("CREATE TABLE own AS SELECT 1")
        connection.execute("ANALYZE")
    await analyse(sqlite_url)
    statements = {}

    class Noting(sqlite3.Connection):
        def execute(self, statement, parameters=()):
            if "postroom_" in statement and not re.search("sqlite_|VIEW", statement):
                statements[statement] = parameters, self.plan(statement, parameters)
            return super().execute(statement, parameters)

        def plan(self, statement, parameters):
            return [row[3] for row in super().execute(f"EXPLAIN QUERY PLAN {statement}", parameters)]

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Noting))
        await work(app, sqlite_url)
    with direct(sqlite_url) as connection:
        assert connection.execute("SELECT tbl FROM sqlite_stat1").fetchall() == [("own",)]
        connection.execute("DROP TABLE IF EXISTS sqlite_stat1")
        connection.execute("DROP TABLE IF EXISTS sqlite_stat4")
    with closing(Noting(sqlite_url.removeprefix("sqlite:///"))) as plain:
        changed = {
            (" ".join(statement.split())[:70], *(set(plan) - set(plain.plan(statement, parameters))))
            for statement, (parameters, plan) in statements.items()
            if plan != plain.plan(statement, parameters)
        }
    assert len(statements) > 30
    assert not changed, "\n".join(map(str, sorted(changed)))
