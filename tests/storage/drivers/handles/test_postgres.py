import asyncio

import pytest

from postroom import ConfigurationError, Unavailable
from postroom.storage.drivers.adapter import IdleTimeout
from postroom.storage.drivers.kinds import KINDS
from tests.storage.drivers.handles.conftest import query

ADD = "INSERT INTO notes VALUES (1)"


@pytest.fixture(params=[kind for kind in KINDS if kind.dialect == "postgres"], ids=lambda kind: kind.name)
def kind(request):
    return request.param


@pytest.fixture
def kind_url(postgres_url, monkeypatch):
    """With defaults that would break the guarantees."""
    monkeypatch.setenv("PGOPTIONS", "-c default_transaction_isolation=serializable -c synchronous_commit=off")
    return postgres_url


async def test_it_reads_committed_and_commits_durably_whatever_the_defaults(desk):
    at_commit = """
        CREATE FUNCTION check_durable() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN
            INSERT INTO notes SELECT 2 WHERE current_setting('synchronous_commit') = 'on';
            RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER t AFTER INSERT ON notes INITIALLY DEFERRED
        FOR EACH ROW WHEN (new.n = 1) EXECUTE FUNCTION check_durable()
    """
    async with desk.transaction() as transaction:
        await desk.do(transaction, at_commit, ADD)
        assert await transaction.execute(query("SHOW transaction_isolation")) == [("read committed",)]
    assert await desk.notes() == [1, 2]


async def test_an_idle_transaction_lets_go_and_cannot_commit(desk):
    with pytest.raises(IdleTimeout, match=r"after 0\.5 s without a statement"):
        async with desk.transaction(idle_timeout=0.5) as transaction:
            await desk.do(transaction, ADD, "INSERT INTO notes VALUES (2)")
            await asyncio.wait_for(desk.database.execute(query(ADD)), 30)
    assert await desk.notes() == [1]


async def test_a_lost_connection_is_an_outage_and_a_statement_timeout_is_not(desk):
    with pytest.raises(Unavailable):
        async with desk.transaction() as transaction:
            await desk.do(transaction, ADD, "SELECT pg_terminate_backend(pg_backend_pid())")
    with pytest.raises(Exception, match="statement timeout") as raised:
        async with desk.transaction() as transaction:
            await desk.do(transaction, "SET LOCAL statement_timeout = 10", "SELECT pg_sleep(60)")
    assert not isinstance(raised.value, Unavailable)


async def test_a_transaction_that_follows_a_rollback_is_not_taken_for_ours(desk):
    with pytest.raises(ConfigurationError, match="ended the transaction"):
        async with desk.transaction() as transaction:
            await desk.do(transaction, ADD, "ROLLBACK", "SELECT 1")
    assert await desk.notes() == []
