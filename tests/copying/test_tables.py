"""A copy knows what to do with each table and column."""

import pytest

from postroom import ConfigurationError
from postroom.storage.copying import _connect
from postroom.storage.opening import open_database
from postroom.storage.tables import STORE_TABLES, WORKER_TABLES, copied_tables

# Copied as they are, with this many columns. Before you add one, ask whether its values mean the same in the
# other store, and whether it needs a counter.
KNOWN = {
    "actions": 7,
    "aggregate_snapshots": 5,
    "cancellations": 3,
    "class_shapes": 5,
    "delayed_messages": 3,
    "deliveries": 25,
    "ended_sessions": 2,
    "failures": 7,
    "handler_owners": 2,
    "key_queue": 4,
    "lanes": 13,
    "limits": 5,
    "log": 3,
    "lost_places": 6,
    "messages": 20,
    "named_timers": 3,
    "outcomes": 11,
    "paused_handlers": 1,
    "position_gaps": 3,
    "process_states": 8,
    "prune_horizon": 2,
    "pruned_outcomes": 4,
    "read_model_checkpoints": 9,
    "read_model_documents": 3,
    "read_model_events": 6,
    "read_model_index_entries": 3,
    "read_model_indexes": 5,
    "released_keys": 3,
    "routed_ahead": 3,
    "routing_cursors": 5,
    "store_manifest": 2,
    "unstarted_commands": 3,
}


async def test_every_table_and_column_is_known(sqlite_url, postgres_url):
    async with open_database(sqlite_url):
        pass
    with _connect(sqlite_url) as sqlite, _connect(postgres_url) as postgres:
        columns = sqlite.columns(), postgres.columns()
    assert {table.name: len(table.columns) for table in copied_tables(*columns)} == KNOWN
    assert {*columns[0], *columns[1]} == {*KNOWN, *WORKER_TABLES, *STORE_TABLES}


@pytest.mark.parametrize("postgres", [{"seq": "int8"}, {"seq": "int8", "extra": "bytea"}])
def test_a_column_that_would_be_lost_is_refused(postgres):
    with pytest.raises(ConfigurationError, match="table log has columns that it cannot copy: extra"):
        copied_tables({"log": {"seq": "INTEGER", "extra": "BLOB"}}, {"log": postgres})
