import pytest

from tests.support.apps.sql_shop import STYLES, Shop


@pytest.fixture(params=STYLES)
def style(request):
    return request.param


@pytest.fixture
def shop(url, style):
    shop = Shop(url, style)
    shop.create()
    return shop


def only(*styles):
    return pytest.mark.parametrize("style", styles)


on_postgres = pytest.mark.parametrize("url", ["postgres"], indirect=True)
on_sqlite = pytest.mark.parametrize("url", ["sqlite"], indirect=True)


async def ending(bus, receipt):
    """The record of a command's delivery, once nothing is left to do."""
    await bus.drain(timeout=60)
    return (await bus.admin.trace(receipt))[0]
