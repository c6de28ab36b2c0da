"""What a write that is in flight comes to when its store closes."""

import asyncio

import pytest

from postroom import Unavailable
from postroom.storage.committer import Committer
from postroom.storage.opening import open_database
from postroom.storage.rows import Unit


async def test_a_commit_that_is_queued_as_the_store_closes_does_not_hang(sqlite_url):
    async with open_database(sqlite_url) as database:
        committer = Committer(database)
        committing = asyncio.create_task(committer.commit(Unit(cancels=["timer"])))
        await asyncio.sleep(0)  # it is queued, and the task that writes has not taken a step
        await committer.close()
        with pytest.raises(Unavailable, match="closed before the commit was confirmed"):
            await asyncio.wait_for(committing, 5)
