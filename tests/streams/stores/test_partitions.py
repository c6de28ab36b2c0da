import asyncio
import shutil

import pytest

from postroom import App, ConfigurationError, open_store
from tests.support.apps.tally import TableStorage, Tally, note, notes


@pytest.fixture
def at(tmp_path):
    return lambda names: [(tmp_path / name).as_uri() for name in names]


async def test_the_hash_that_places_a_stream_never_changes(at, tmp_path):
    async with open_store(*at("abc")) as store:
        for id in "012345":
            await note(store, id, id)
    homes = {path.name[6]: path.parts[-3] for path in tmp_path.glob("*/streams/*")}
    assert "".join(homes[id] for id in "012345") == "ccbcac"


async def test_locations_of_every_kind_make_one_store(sqlite_url, postgres_url, folder_url, tmp_path):
    where = [sqlite_url, postgres_url, folder_url, TableStorage(tmp_path / "own.db")]
    async with open_store(*where) as store:
        for id in map(str, range(20)):
            await note(store, id, id)
    async with open_store(*where) as store:
        assert [(await store.load(Tally, str(n))).notes for n in range(20)] == [[str(n)] for n in range(20)]
    for alone in where:
        with pytest.raises(ConfigurationError, match="of 4 in its store, but the list has 1"):
            await notes("1", alone)


@pytest.mark.parametrize(
    ("made", "given", "message"),
    [
        ("ab", "b", "location 2 of 2 in its store, but the list has 1"),
        ("ab", "abc", "but the list has 3"),
        ("a", "ab", "location 1 of 1"),
        ("a", "ba", "location 1 of 1"),
        ("ab", "ba", "given as location 1 .* it is its location 2"),
        ("ab", "ac", "empty or another store's"),
        ("ab", "cb", "empty or another store's"),
        ("ab", "ay", "empty or another store's"),
        ("ab", "aa", "given as location 2 .* it is its location 1"),
    ],
)
async def test_another_list_is_refused_and_changes_nothing(at, tmp_path, made, given, message):
    for names in (made, "xy"):
        async with open_store(*at(names)) as store:
            await note(store, "a", "kept")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(ConfigurationError, match=message):
        await notes("a", *at(given))
    assert sorted(tmp_path.rglob("*")) == before
    assert await notes("a", *at(made)) == ["kept"]


async def test_one_location_under_two_spellings_is_refused(folder_url):
    with pytest.raises(ConfigurationError, match="twice"):
        await notes("a", folder_url, folder_url + "/")
    assert await notes("a", folder_url) == []


async def test_locations_may_move(at, tmp_path):
    async with open_store(*at("ab")) as store:
        await note(store, "a", "kept")
    (tmp_path / "a").rename(tmp_path / "c")
    (tmp_path / "b").rename(tmp_path / "d")
    assert await notes("a", *at("cd")) == ["kept"]


async def test_a_set_up_that_was_cut_short_is_finished(at, tmp_path):
    await notes("a", *at("ab"))
    (tmp_path / "b/manifest/0000000/002.jsonl").unlink()
    await notes("a", *at("ab"))
    with pytest.raises(ConfigurationError, match="2 of 2"):
        await notes("a", *at("b"))


async def test_an_emptied_location_is_not_read_as_empty(at, tmp_path):
    await notes("a", *at("ab"))
    shutil.rmtree(tmp_path / "b")
    with pytest.raises(ConfigurationError, match="empty or another"):
        await notes("a", *at("ab"))


@pytest.mark.parametrize("rival", ["ba", "ac"])
async def test_of_two_lists_that_begin_together_one_wins(at, rival):
    results = await asyncio.gather(notes("a", *at("ab")), notes("a", *at(rival)), return_exceptions=True)
    assert sorted(type(result).__name__ for result in results) == ["ConfigurationError", "list"]


async def test_the_database_of_a_bus_opens_alone_only(url, folder_url):
    async with App("stores").connect(url) as bus:
        await note(bus.streams, "a", "kept")
    with pytest.raises(ConfigurationError, match="already holds streams"):
        await notes("a", url, folder_url)
    assert await notes("a", url) == ["kept"]


async def test_streams_without_their_manifest_are_not_taken_for_a_new_store(at, tmp_path):
    async with open_store(*at("ab")) as store:
        for id in "07":
            await note(store, id, id)
    for name in "ab":
        assert (tmp_path / name / "streams").exists()
        shutil.rmtree(tmp_path / name / "manifest")
    before = sorted(tmp_path.rglob("*"))
    for names in "a", "ba", "cb":
        with pytest.raises(ConfigurationError, match="holds streams but no manifest"):
            await notes("0", *at(names))
    assert sorted(tmp_path.rglob("*")) == before


async def test_a_bus_does_not_take_one_partition_for_the_whole(url, folder_url):
    async with open_store(url, folder_url) as store:
        await note(store, "a", "kept")
    async with App("stores").connect(url) as bus:
        for read in bus.streams.load, bus.streams.history:
            with pytest.raises(ConfigurationError, match="location 1 of 2"):
                await read(Tally, "a")


async def test_a_bus_shares_the_database_of_a_store_with_one_location(url):
    async with open_store(url) as store, App("stores").connect(url) as bus:
        await note(store, "a", "first")
        await note(bus.streams, "a", "second")
    assert await notes("a", url) == ["first", "second"]


async def test_a_list_that_lacks_its_own_location_is_damaged(folder_url, tmp_path):
    await notes("a", folder_url)
    (tmp_path / "store/manifest/0000000/002.jsonl").write_text('{"format":1}')
    with pytest.raises(ConfigurationError, match="is damaged"):
        await notes("a", folder_url)


@pytest.mark.parametrize("number", [2, 3])
async def test_a_newer_format_is_refused_whatever_its_record_holds(folder_url, tmp_path, number):
    await notes("a", folder_url)
    (tmp_path / f"store/manifest/0000000/00{number}.jsonl").write_text('{"format":2,"locations":{"a":1}}')
    with pytest.raises(ConfigurationError, match="store format 2"):
        await notes("a", folder_url)


async def test_a_newer_format_is_refused(folder_url, tmp_path):
    await notes("a", folder_url)
    record = tmp_path / "store/manifest/0000000/002.jsonl"
    record.write_text(record.read_text().replace('"format":1', '"format":2'))
    with pytest.raises(ConfigurationError, match="store format 2"):
        await notes("a", folder_url)
