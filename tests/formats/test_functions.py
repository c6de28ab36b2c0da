"""Each release installs its own version of PostgreSQL's stored functions."""

import asyncio
import shutil
from importlib.resources import files

import pytest

from postroom.storage.queries import stored_functions
from tests.support.bus import Job, sql

pytestmark = pytest.mark.no_schema

INSTALLED = "SELECT proname::text FROM pg_proc WHERE pronamespace = 'postroom'::regnamespace"
SENDER = """
import asyncio, sys
from postroom import App
from tests.support.bus import Job

async def main():
    async with App("shop").connect(sys.argv[1]) as bus:
        assert await bus.call(Job(2)) == 2

asyncio.run(main())
"""


def installed(url):
    return {name for (name,) in sql(url, INSTALLED)}


async def test_two_releases_of_one_format_run_side_by_side(app, postgres_url, spawn, tmp_path):
    @app.handler
    async def job(command: Job) -> int:
        return command.n

    fixed = shutil.copytree(str(files("postroom")), tmp_path / "postroom")
    (fixed / "storage/postgres/functions/fix.sql").write_text("-- Any change makes another version.\n")
    ours = set(stored_functions().installed_names)
    async with app.run(postgres_url) as bus:
        assert installed(postgres_url) == ours
        other = spawn("-c", SENDER, postgres_url, env={"PYTHONPATH": str(tmp_path)})
        assert await asyncio.to_thread(other.wait) == 0
        assert await bus.call(Job(1)) == 1
    assert len(installed(postgres_url) - ours) == len(installed(postgres_url) & ours) == len(ours)


async def test_a_running_process_installs_its_functions_again(app, postgres_url):
    """As it must after the restore of a dump that another release made."""
    async with app.connect(postgres_url) as bus:
        ours = installed(postgres_url)
        sql(postgres_url, "DROP FUNCTION " + ", ".join(f"postroom.{name}" for name in ours))
        assert not (await bus.send(Job(1))).duplicate
    assert installed(postgres_url) == ours
