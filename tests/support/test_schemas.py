"""A reused schema shows nothing of the test before."""

import pytest

from tests.support.bus import Noted, sql

TABLE = "SELECT 'postroom.messages'::regclass::oid"


async def test_rows_go_and_the_schema_stays(app, postgres_url, postgres_schema):
    table = sql(postgres_url, TABLE)
    for _ in range(2):
        async with app.connect(postgres_url) as bus:
            await bus.publish(Noted())
        assert sql(postgres_url, "SELECT seq FROM postroom.messages") == [(1,)]
        postgres_schema.reset()
    assert sql(postgres_url, TABLE) == table


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE postroom.messages RENAME COLUMN name TO other",
        "CREATE FUNCTION postroom.other() RETURNS int RETURN 1",
        "INSERT INTO postroom.migrations VALUES (99)",
        "ANALYZE postroom.messages",
    ],
)
def test_a_changed_schema_is_made_anew(postgres_url, postgres_schema, change):
    table = sql(postgres_url, TABLE)
    sql(postgres_url, change)
    postgres_schema.reset()
    assert sql(postgres_url, TABLE) != table
