"""Copies, and looks into the databases."""

import asyncio
from contextlib import contextmanager

from postroom.storage.copying import copy_database
from tests.support.bus import sql


def has_tables(url):
    if url.startswith("sqlite"):
        return bool(sql(url, "SELECT name FROM sqlite_master"))
    return bool(sql(url, "SELECT 1 FROM pg_namespace WHERE nspname = 'postroom'"))


async def copy(source, target, on_progress=lambda counted, done, total: None):
    @contextmanager
    def progress(counted):
        yield lambda done, total: on_progress(counted, done, total)

    return await asyncio.to_thread(copy_database, source, target, progress)
