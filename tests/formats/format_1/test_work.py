"""Every release must finish the work that the first one left. Do not change what these tests expect."""

import shutil

import pytest

from postroom import App, ConfigurationError, open_store
from tests.formats.fixtures import Fixtures, locations
from tests.formats.shop import (
    FOLDED,
    Account,
    Balance,
    shop,
)
from tests.formats.shop_checks import its_streams_go_on, its_work_goes_on, statuses
from tests.formats.shop_work import money
from tests.support.bus import sql
from tests.support.copying import copy

FIXTURES = Fixtures(1)


@pytest.mark.no_schema
async def test_a_database_goes_on_with_its_work(url):
    await FIXTURES.restore(url)
    async with shop().connect(url) as bus:
        await all_is_as_it_was_left(bus, url)
    await its_work_goes_on(url)


@pytest.mark.no_schema
@pytest.mark.parametrize("to", ["postgres", "sqlite"])
async def test_a_copy_in_the_other_store_goes_on_with_its_work(sqlite_url, postgres_url, to):
    source, target = (sqlite_url, postgres_url) if to == "postgres" else (postgres_url, sqlite_url)
    await FIXTURES.restore(source)
    assert (await copy(source, target)).projections == ["ledger"]
    await its_work_goes_on(target)


async def all_is_as_it_was_left(bus, url):
    assert await statuses(bus, "retrying", "second", "third") == ["retrying", "waiting", "waiting"]
    assert await statuses(bus, "running", "parked", "queued") == ["running", "parked"]
    assert await statuses(bus, "dead") == ["dead", "waiting"]
    assert await statuses(bus, "paused") == ["done", "ready"]
    status = await bus.admin.status()
    assert {each.name: each.lag for each in status.read_models} == {"Balance": 1, "ledger": 1}
    assert (status.timers.count, status.sagas, status.slips) == (
        6,
        {"Checkout": 2},
        {"held": 3, "running": 2},
    )
    assert await statuses(bus, "forwarded", "addressed") == ["retrying", "retrying"]
    assert (await bus.views.get(Balance, "ada")).total == 21
    assert sql(url, "SELECT count(*) FROM ledger") == [(7,)]
    await a_load_passes_over_the_old_snapshot(bus.streams, 7)


async def a_load_passes_over_the_old_snapshot(store, version):
    """Format 1 did not record which helpers a snapshot depended on, so none can be trusted."""
    FOLDED.clear()
    history = money(*range(1, version + 1))
    account = await store.load(Account, "ada")
    assert (account.version, repr(account.amounts)) == (version, repr(history))
    assert list(FOLDED) == history


@pytest.mark.no_schema
async def test_its_handlers_keep_their_app_and_its_views_are_built_again(url):
    await FIXTURES.restore(url)
    other = App("other")
    other.include(shop())
    with pytest.raises(ConfigurationError, match="so has the app 'shop'"):
        async with other.connect(url):
            pass
    async with App("monitor").connect(url) as bus:
        models = (await bus.admin.status()).read_models
        assert {each.kind: each.rebuilding for each in models} == {"view": True, "projection": False}


async def test_a_folder_store_goes_on_with_its_streams(tmp_path):
    urls = locations(shutil.copytree(FIXTURES.store, tmp_path / "store"))
    async with open_store(*urls) as store:
        await a_load_passes_over_the_old_snapshot(store, 8)
    await its_streams_go_on(urls)
