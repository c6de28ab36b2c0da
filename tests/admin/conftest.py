import pytest

from tests.support.apps.admin_shop import Shop


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
async def bus(shop, url):
    """The shop with no worker: nothing happens between calls of `drain`."""
    async with shop.app().connect(url) as bus:
        yield bus
