import subprocess

import pytest

from postroom import open_store
from tests.support.apps.tally import Tally, location, notes
from tests.support.processes import Spawner

WRITERS, ROUNDS = 8, 4


@pytest.fixture(scope="module")
def writers():
    spawn = Spawner()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    yield [spawn("-m", "tests.support.apps.tally", **pipes) for _ in range(WRITERS)]
    spawn.close()


@pytest.fixture
def own_url(tmp_path):
    return str(tmp_path / "own.db")


@pytest.mark.parametrize("kinds", ["sqlite", "postgres", "folder", "s3", "azure", "own", "folder sqlite s3"])
@pytest.mark.no_schema
async def test_eight_processes_set_a_store_up_and_lose_no_update(kinds, request, _no_cloud_settings, writers):
    urls = [request.getfixturevalue(f"{kind}_url") for kind in kinds.split()]
    for name, writer in enumerate(writers):
        print(name, ROUNDS, *urls, file=writer.stdin, flush=True)
    assert [writer.stdout.readline() for writer in writers] == ["done\n"] * WRITERS

    where = list(map(location, urls))
    async with open_store(*where) as store:
        history = await store.history(Tally, "hot")
    texts = [change.event.text for change in history]
    expected = [f"{name}-{n}" for name in range(WRITERS) for n in range(ROUNDS) for _ in range(1 + n % 2)]
    assert sorted(texts) == expected
    assert [change.event.seen for change in history] == list(range(len(expected)))
    assert await notes("hot", *where) == texts
