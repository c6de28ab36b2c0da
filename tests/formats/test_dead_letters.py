"""The migration finds out which of format 1's dead letters later work has passed."""

from subprocess import PIPE

import pytest

from postroom import App, Conflict
from postroom.storage.opening import open_as_found

pytestmark = pytest.mark.no_schema

RELEASE_1 = """
import asyncio, logging, sys
from dataclasses import dataclass
from postroom import App, Command, Retry

app = App("shop", serial=True)

@dataclass
class Job(Command):
    key: str
    fails: bool

@app.handler(keys=lambda job: [job.key], retry=Retry(1))
async def job(command: Job):
    assert not command.fails

async def main():
    async with app.run(sys.argv[1]) as bus:
        await bus.send_all([Job("pruned", True), Job("pruned", False)])
        await bus.drain()
        await bus.admin.prune(older_than=0)
        await bus.send_all([Job("last", False), Job("passed", True), Job("last", True), Job("passed", False)])
        await bus.drain()

logging.disable()
asyncio.run(main())
"""


async def test_only_a_dead_letter_that_nothing_can_have_passed_is_retried(url, spawn_release_1):
    old = spawn_release_1("-c", RELEASE_1, url, stderr=PIPE)
    assert old.communicate()[1] == ""
    async with open_as_found(url) as (database, _):
        await database.migrate()

    async with App("operator").connect(url) as bus:
        pruned, passed, last = await bus.admin.dead_letters()
        with pytest.raises(Conflict, match="key 'pruned' may have committed"):
            await bus.admin.retry(pruned.id)
        with pytest.raises(Conflict, match=r"key 'passed' has committed: shop\.job on Job"):
            await bus.admin.retry(passed.id)
        await bus.admin.retry(last.id)
        assert await bus.admin.dead_letters() == [pruned, passed]
