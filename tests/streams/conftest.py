from contextlib import asynccontextmanager

import pytest

from postroom import App, open_store
from tests.support.apps.tally import TableStorage


@pytest.fixture(
    params=[
        "sqlite-bus",
        "postgres-bus",
        "sqlite",
        "postgres",
        "folder",
        "s3",
        "azure",
        "own",
        "sqlite+folder",
    ]
)
def opener(request, tmp_path):
    """`async with opener() as store` gives a new EventStore, with empty memory, on the same data."""
    kinds, _, has_bus = request.param.partition("-")
    where = [
        TableStorage(tmp_path / "own.db") if kind == "own" else request.getfixturevalue(f"{kind}_url")
        for kind in kinds.split("+")
    ]
    if not has_bus:
        return lambda: open_store(*where)

    @asynccontextmanager
    async def open():
        async with App("streams").connect(*where) as bus:
            yield bus.streams

    return open


@pytest.fixture
async def store(opener):
    async with opener() as store:
        yield store
