"""A page of one actor's items reads neither other people's nor the rest of their own."""

import json
import re
import sqlite3
from contextlib import closing

import psycopg
import pytest

from postroom import App
from postroom.items.store import SQL

ITEMS = """
    WITH RECURSIVE numbers (n) AS (SELECT 10000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 13000)
    INSERT INTO %s (collection, id, revision, version, status, correlation_id, updated_at, data)
    SELECT 'work_item', n, n, 1, 'open', 'chain', '2030-01-01 00:00:00+00:00',
        CAST('{"assignee": "' || CASE WHEN n < 12000 THEN 'others' ELSE 'pickers' END || '"}' AS %s)
    FROM numbers"""
PAGE = {
    "assignees": ["ann", "pickers"],
    "uris": [""],
    "any_uri": True,
    "claimed_by": None,
    "workflow_id": None,
}


async def test_on_sqlite(sqlite_url):
    async with App("desk").connect(sqlite_url):
        pass
    steps = []
    with closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as db:
        db.execute(ITEMS % ("postroom_process_states", "text"))
        db.set_progress_handler(lambda: steps.append(1), 1)
        lists = {name: json.dumps(PAGE[name]) for name in ("assignees", "uris")}
        [query] = SQL["assigned_items"].sqlite
        rows = db.execute(query, {**PAGE, **lists, "cursor": "", "limit": 3}).fetchall()
    assert [id for id, _ in rows] == ["12000", "12001", "12002"]
    assert len(steps) < 1000


@pytest.mark.no_schema
async def test_on_postgres(postgres_url):
    async with App("desk").connect(postgres_url):
        pass
    with psycopg.connect(postgres_url) as db:
        db.execute(ITEMS % ("postroom.process_states", "json"))
        db.execute("ANALYZE postroom.process_states")
        query = f"EXPLAIN (ANALYZE, COSTS false, TIMING false) {SQL['assigned_items'].postgres}"
        plan = str(db.execute(query, {**PAGE, "cursor": "", "limit": 3}).fetchall())
    assert "process_states_by_assignee" in plan
    assert max(map(int, re.findall(r"(?:rows=|Filter: )(\d+)", plan))) <= 3, plan
