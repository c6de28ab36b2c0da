"""A SyncHarness on Django's test database."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any

from asgiref.sync import sync_to_async
from django.db import connections

from postroom.django.settings import database_alias, database_url, project_app
from postroom.django.shared import disconnect, shared
from postroom.django.transactions import follow_transactions
from postroom.model.errors import ConfigurationError
from postroom.storage.drivers.django import close_connections
from postroom.storage.queries import load_queries
from postroom.testing import SyncHarness

__all__ = ["harness"]

_SQL = load_queries(__name__)


@contextmanager
def harness(
    *,
    provide: Mapping[Any, object] | None = None,
    allow_failures: bool = False,
    start: datetime | None = None,
) -> Iterator[SyncHarness]:
    """A `SyncHarness` for `POSTROOM_APP` on the test database. Meanwhile `postroom.django.bus` is this one.

    The options are those of `SyncHarness`. Django's flush leaves postroom's tables, so each use sets them up
    anew and drops them afterwards. The test must be free to commit: use pytest-django's `transactional_db`,
    or a `TransactionTestCase`. Raises `ConfigurationError` inside a transaction, and on any database but
    Django's test database.
    """
    url, connection = database_url(), connections[database_alias()]
    _require_test_database(connection)
    disconnect()
    _drop_tables(connection)
    with ExitStack() as stack:
        stack.callback(_drop_tables, connection)
        # The async ORM's connection would keep Django from dropping the database.
        stack.callback(lambda: asyncio.run(sync_to_async(close_connections)()))
        opened = stack.enter_context(
            SyncHarness(project_app(), url=url, provide=provide, allow_failures=allow_failures, start=start)
        )
        follow_transactions(opened)
        stack.callback(setattr, shared, "_stand_in", None)
        shared._stand_in = opened
        yield opened


def _require_test_database(connection: Any) -> None:
    if connection.in_atomic_block:
        raise ConfigurationError(
            "This test runs inside a transaction, whose rows no handler could see. Use the fixture "
            "transactional_db in place of db, or TransactionTestCase in place of TestCase."
        )
    name, test_name = str(connection.settings_dict["NAME"]), connection.settings_dict["TEST"]["NAME"]
    stem, extension = map(re.escape, os.path.splitext(test_name or ""))
    suffix = r"(_(gw)?\d+)?"  # of a parallel run
    if not re.fullmatch(f"{stem}{suffix}{extension}{suffix}" if test_name else "test_.*", name):
        raise ConfigurationError(
            f"The harness drops postroom's tables, and {name} is not Django's test database. Open it in a "
            "test that has the fixture transactional_db, or in a TransactionTestCase."
        )


def _drop_tables(connection: Any) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_SQL["drop_schema"].postgres)
        else:
            for (statement,) in cursor.execute(_SQL["drop_statements"].sqlite[0]).fetchall():
                cursor.execute(statement)
