"""What folders and buckets have in common."""

import os
import re
import subprocess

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


FORKING = """
import asyncio, gc, os, selectors, sys
from postroom import ConfigurationError, open_store
from tests.support.apps.tally import Tally, note, notes

def in_child(work):
    if not (pid := os.fork()):
        try:
            print(asyncio.run(work()), flush=True)
        except ConfigurationError as error:
            print(error, flush=True)
        gc.collect()
        sys.exit()
    assert os.waitpid(pid, 0)[1] == 0

# Not epoll, which a child shares, and would empty as it exits.
url, loop = sys.argv[1], asyncio.SelectorEventLoop(selectors.PollSelector())
opening = open_store(url)
in_child(lambda: notes("a", url))
store = loop.run_until_complete(opening.__aenter__())
loop.run_until_complete(note(store, "a", "before"))
in_child(lambda: store.load(Tally, "a"))
in_child(lambda: notes("a", url))
loop.run_until_complete(note(store, "a", "after"))
print(loop.run_until_complete(store.load(Tally, "a")).notes)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_after_a_fork_a_store_works_or_is_refused(where, spawn):
    process = spawn("-c", FORKING, where, stdout=subprocess.PIPE)
    early, inherited, reopened, parent = process.communicate(timeout=60)[0].splitlines()
    assert (early, parent, process.returncode) == ("[]", "['before', 'after']", 0)
    assert "opened before a fork" in inherited
    assert reopened == "['before']" if where.startswith("file") else '"spawn"' in reopened
