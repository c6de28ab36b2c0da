"""Format 1 did not record which app a slip's remote steps belong to."""

import pytest

from postroom import App
from postroom.testing import Harness
from tests.formats.fixtures import Fixtures
from tests.formats.shop import Partner, shop


@pytest.mark.no_schema
async def test_a_step_waits_for_the_app_with_its_transport(url):
    await Fixtures(1).restore(url)
    async with shop().connect(url) as bus:
        written_at = (await bus.admin.trace("done"))[0].envelope.created_at
    async with Harness(App("other"), url=url, start=written_at) as other:
        await other.advance(30)
        assert [each.status for each in await other.admin.trace("unsent")] == ["deferred"]
    async with Harness(shop(partner=Partner()), url=url, start=other.now, allow_failures=True) as bus:
        await bus.advance(30)
        assert (await bus.slips.get("unsent")).status == "completed"
