import pytest

from postroom.web import create_app
from tests.support.web import TOKENS, client, serving
from tests.web.shop import app


@pytest.fixture
async def bus(sqlite_url):
    async with app.run(sqlite_url) as bus:
        yield bus


@pytest.fixture
async def base(bus):
    async with serving(
        create_app(bus, tokens=TOKENS, admins=["root"], groups={"dock": ["ann", "bob"]})
    ) as base:
        yield base


@pytest.fixture
async def ann(base):
    async with client(base, "ann") as ann:
        yield ann
