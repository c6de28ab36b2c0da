"""What folders and buckets have in common."""

import re

import pytest

from postroom import Unavailable, open_store
from tests.support.apps.tally import Tally, note, notes

IDS = [
    *["a", "A", "a/", "a//b", "a/b", "a%2Fb", "a\\b", "a b", "a.", "a ", "a?b#c", "a/0000000/001.jsonl"],
    *[".", "..", "../../outside", "/", "CON", "c:*", "\u00e9", "e\u0301", "\u00df", "ss"],
    *["x" * 255, "x" * 254 + "X", "\U0001f600" * 255],
]


@pytest.fixture(params=["folder", "s3", "azure"])
def where(request):
    return request.getfixturevalue(f"{request.param}_url")


async def test_any_id_has_a_stream_of_its_own(where, tmp_path):
    async with open_store(where) as store:
        for id in IDS:
            await note(store, id, id)
    async with open_store(where) as store:
        assert [(await store.load(Tally, id)).notes for id in IDS] == [[id] for id in IDS]
    # Names like these mean the same on every file system, however it folds case or accents.
    for path in tmp_path.rglob("*"):
        assert re.fullmatch(r"store(/[a-z0-9_-]{1,93})*(\.jsonl)?", path.relative_to(tmp_path).as_posix())


async def test_a_stream_is_read_across_pages_and_blocks(where, monkeypatch):
    monkeypatch.setattr("postroom.streams.object_storage._COMMITS", 2)
    sizes = [1, 997, 1, 1, 2, 1100, 1]
    async with open_store(where) as store:
        for size in sizes:
            await note(store, "a", *["line\nbreak\u2028"] * size)
        assert [change.event.seen for change in await store.history(Tally, "a")] == list(range(sum(sizes)))
    assert await notes("a", where) == ["line\nbreak\u2028"] * sum(sizes)


async def test_a_closed_store_says_so(folder_url):
    async with open_store(folder_url) as store:
        pass
    with pytest.raises(Unavailable, match="closed"):
        await store.load(Tally, "a")
